# Written by `contractforge-cdk test --update`. Commit it; don't edit it.

format: 1
steps:
  bronze_feed:
    fingerprint: 5532d484aa75
    columns:
      geojson: { type: string, copies: { (source): [geojson] } }
      response_page_number: { type: bigint, copies: { (source): [response_page_number] } }
  gold_daily_activity:
    fingerprint: bd934c2647b6
    columns:
      day: { type: date, from: { silver_events: [occurred_at] } }
      events: { type: bigint }
      strongest: { type: double, copies: { silver_events: [magnitude] } }
      tsunami_flags: { type: bigint, from: { silver_events: [tsunami_flag] } }
  gold_networks:
    fingerprint: a393f5f5549e
    columns:
      network: { type: string, copies: { silver_events: [network] } }
      events: { type: bigint }
      deepest_km: { type: double, copies: { silver_events: [position_depth_km] } }
  silver_events:
    fingerprint: 7da11d44f738
    columns:
      event_id: { type: string, from: { bronze_feed: [geojson] } }
      magnitude: { type: double, from: { bronze_feed: [geojson] } }
      place: { type: string, from: { bronze_feed: [geojson] } }
      network: { type: string, from: { bronze_feed: [geojson] } }
      occurred_at: { type: timestamp, from: { bronze_feed: [geojson] } }
      revised_at: { type: timestamp, from: { bronze_feed: [geojson] } }
      tsunami_flag: { type: boolean, from: { bronze_feed: [geojson] } }
      position_longitude: { type: double, from: { bronze_feed: [geojson] } }
      position_latitude: { type: double, from: { bronze_feed: [geojson] } }
      position_depth_km: { type: double, from: { bronze_feed: [geojson] } }
