freshness_sla_minutes: 600
