# Which attribute names occur together, by week, with their types and counts.
version: v1
kind: table
name: eap_item_co_occurring_attrs_2
storage_set: events_analytics_platform
columns:
  - organization_id UInt64
  - project_id UInt64
  - item_type UInt8
  - date Date CODEC(DoubleDelta, ZSTD(1))
  - retention_days UInt16
  - attribute_keys_hash Array(UInt64)
      MATERIALIZED arrayMap(k -> cityHash64(k), arrayDistinct(arrayConcat(attributes_string,
      attributes_float, attributes_int, attributes_bool, attributes_array_string,
      attributes_array_int, attributes_array_float, attributes_array_bool)))
  - attributes_string Array(String)
  - attributes_float Array(String)
  - attributes_int Array(String)
  - attributes_bool Array(String)
  - attributes_array_string Array(String)
  - attributes_array_int Array(String)
  - attributes_array_float Array(String)
  - attributes_array_bool Array(String)
  - key_hash UInt64
      MATERIALIZED cityHash64(arraySort(arrayDistinct(arrayConcat(attributes_string,
      attributes_float, attributes_int, attributes_bool, attributes_array_string,
      attributes_array_int, attributes_array_float, attributes_array_bool))))
  - count UInt64
  - last_seen SimpleAggregateFunction(max, DateTime)
indexes:
  - bf_attribute_keys_hash attribute_keys_hash TYPE bloom_filter
engine: SummingMergeTree
partition_by: retention_days, toMonday(date)
primary_key: organization_id, project_id, date, item_type, key_hash
order_by: organization_id, project_id, date, item_type, key_hash, retention_days
ttl: date + toIntervalDay(retention_days)
views:
  - name: eap_item_co_occurring_attrs_3_mv
    select: |
      SELECT organization_id AS organization_id,
        project_id AS project_id,
        item_type AS item_type,
        toMonday(timestamp) AS date,
        retention_days AS retention_days,
        arrayConcat($each(0..39, mapKeys(attributes_string_${n}))) AS attributes_string,
        arrayConcat($each(0..39, mapKeys(attributes_float_${n}))) AS attributes_float,
        mapKeys(attributes_int) AS attributes_int,
        mapKeys(attributes_bool) AS attributes_bool,
        mapKeys(attributes_array_string) AS attributes_array_string,
        mapKeys(attributes_array_int) AS attributes_array_int,
        mapKeys(attributes_array_float) AS attributes_array_float,
        mapKeys(attributes_array_bool) AS attributes_array_bool,
        1 AS count,
        timestamp AS last_seen
      FROM eap_items_1_local
