# Every type of column that messages can fill, and every way of mapping a field to one.
kind: storage
name: every_type
schema:
  columns:
    - at DateTime
    - small UInt8
    - signed Int16
    - wide Int128
    - single Float32
    - flag Bool
    - text LowCardinality(Nullable(String))
    - code FixedString(3)
    - id UUID
    - v4 IPv4
    - v6 Nullable(IPv6)
    - day Date
    - old_day Date32
    - fine DateTime64(3)
    - colour Enum8('red' = 3, 'green' = -4)
    - price Decimal(6, 2)
    - words Array(Nullable(String))
    - grid Array(Array(UInt32))
    - sizes Map(UInt16, Array(Float64))
    - extra JSON
    - labels Nested(key String, value String)
    - label_k String
    - parts Nested(name String, count UInt8)
    - second UInt8
    - from_ms DateTime64(3)
    - shop LowCardinality(String) DEFAULT 'web'
    - doubled UInt16 DEFAULT 2 * small
    - fixed String
    - line UInt64
    - tripled UInt16 MATERIALIZED 3 * small
  order_by: line
stream_loader:
  fields:
    at: {required: true}
    labels.key: {from: labels, as: keys}
    labels.value: {from: labels, as: values}
    label_k: labels.k
    second: 'user."a.b"[1]'
    from_ms: {from: ms, as: milliseconds}
    fixed: {default: none}
    line: $offset
