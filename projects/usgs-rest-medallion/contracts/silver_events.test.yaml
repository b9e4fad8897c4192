tests:
  - name: an event keeps its latest revision
    given:
      rows:
        - geojson:
            features:
              - id: us1
                properties: { mag: 4.1, time: 1772290800000, updated: 1772291000000, net: " US" }
                geometry: &point { coordinates: [142.31, 38.05, 35.0] }
              - id: us1
                properties: { mag: 4.6, time: 1772290800000, updated: 1772291400000, net: " US" }
                geometry: *point
    expect:
      rows:
        - { event_id: us1, magnitude: 4.6, network: us, position_latitude: 38.05 }
