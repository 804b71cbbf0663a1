# A dataset of your own, in YAML alone.  snuba-catalog(5) walks through it.
kind: storage
name: orders
schema:
  columns:
    - placed_at DateTime
    - order_id UInt64
    - shop LowCardinality(String) DEFAULT 'web'
    - country LowCardinality(String)
    - cents UInt32
    - items Nested(sku String, quantity UInt16)
stream_loader:
  default_topic: orders
  # Any other column is filled from the field of its own name.
  fields:
    placed_at: {from: time, required: true}
    order_id: {from: id, required: true}
    country: customer.country
    items.quantity: {from: "items[].qty", default: 1}
---
kind: storage
name: orders_daily
schema:
  columns:
    - day Date
    - country LowCardinality(String)
    - orders SimpleAggregateFunction(sum, UInt64)
    - revenue SimpleAggregateFunction(sum, UInt64)
  views:
    - select: |
        SELECT toDate(placed_at) AS day, country, count() AS orders, sum(cents) AS revenue
        FROM orders_local GROUP BY day, country
