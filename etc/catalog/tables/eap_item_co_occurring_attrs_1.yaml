# Which attribute names occur together, by week.
version: v1
kind: table
name: eap_item_co_occurring_attrs_1
storage_set: events_analytics_platform
read_only_replicas: true
columns:
  - organization_id UInt64
  - project_id UInt64
  - item_type UInt8
  - date Date CODEC(DoubleDelta, ZSTD(1))
  - retention_days UInt16
  - attribute_keys_hash Array(UInt64)
      MATERIALIZED arrayMap(k -> cityHash64(k), arrayDistinct(arrayConcat(attributes_string,
      attributes_float, attributes_bool)))
  - attributes_string Array(String)
  - attributes_float Array(String)
  - attributes_bool Array(String)
  - key_hash UInt64
      DEFAULT cityHash64(arraySort(arrayConcat(attributes_string, attributes_float,
      attributes_bool)))
indexes:
  - bf_attribute_keys_hash attribute_keys_hash TYPE bloom_filter
engine: ReplacingMergeTree
partition_by: retention_days, toMonday(date)
primary_key: organization_id, project_id, date, item_type, key_hash
order_by: organization_id, project_id, date, item_type, key_hash, retention_days
ttl: date + toIntervalDay(retention_days)
views:
  - name: eap_item_co_occurring_attrs_2_mv
    select: |
      SELECT organization_id AS organization_id,
        project_id AS project_id,
        item_type AS item_type,
        toMonday(timestamp) AS date,
        retention_days AS retention_days,
        arrayConcat($each(0..39, mapKeys(attributes_string_${n}))) AS attributes_string,
        mapKeys(attributes_bool) AS attributes_bool,
        arrayConcat($each(0..39, mapKeys(attributes_float_${n}))) AS attributes_float
      FROM eap_items_1_local
