tests:
  - name: stock is the sum of all movements, and zero without any
    given:
      tables:
        bronze.products:
          - { product_id: 1, category: " Kitchen", unit_price: 2.50 }
          - { product_id: 2, category: tools, unit_price: 8.00 }
        silver.daily_movements:
          - { product_id: 1, net_quantity: 5 }
          - { product_id: 1, net_quantity: -2 }
    expect:
      rows:
        - { product_id: 1, category: kitchen, on_hand: 3, stock_value: 7.50 }
        - { product_id: 2, category: tools, on_hand: 0, stock_value: 0 }
