# Each request to the API, with the ClickHouse queries that it ran.
version: v1
kind: table
name: querylog
storage_set: querylog
columns:
  - request_id UUID CODEC(NONE)
  - request_body String CODEC(LZ4HC(0))
  - referrer LowCardinality(String)
  - dataset LowCardinality(String)
  - projects Array(UInt64)
  - organization Nullable(UInt64)
  - timestamp DateTime CODEC(T64, ZSTD(1))
  - duration_ms UInt32
  - status LowCardinality(String)
  - partition UInt16
  - offset UInt64
  - clickhouse_queries.sql Array(String) CODEC(LZ4HC(0))
  - clickhouse_queries.status Array(LowCardinality(String))
  - clickhouse_queries.trace_id Array(Nullable(UUID))
  - clickhouse_queries.duration_ms Array(UInt32)
  - clickhouse_queries.stats Array(String) CODEC(LZ4HC(0))
  - clickhouse_queries.final Array(UInt8)
  - clickhouse_queries.cache_hit Array(UInt8)
  - clickhouse_queries.sample Array(Float32)
  - clickhouse_queries.max_threads Array(UInt8)
  - clickhouse_queries.num_days Array(UInt32)
  - clickhouse_queries.clickhouse_table Array(LowCardinality(String))
  - clickhouse_queries.query_id Array(String)
  - clickhouse_queries.is_duplicate Array(UInt8)
  - clickhouse_queries.consistent Array(UInt8)
  - clickhouse_queries.all_columns Array(Array(LowCardinality(String)))
      DEFAULT arrayResize([['']], length(clickhouse_queries.sql))
  - clickhouse_queries.or_conditions Array(UInt8)
      DEFAULT arrayResize([0], length(clickhouse_queries.sql))
  - clickhouse_queries.where_columns Array(Array(LowCardinality(String)))
      DEFAULT arrayResize([['']], length(clickhouse_queries.sql))
  - clickhouse_queries.where_mapping_columns Array(Array(LowCardinality(String)))
      DEFAULT arrayResize([['']], length(clickhouse_queries.sql))
  - clickhouse_queries.groupby_columns Array(Array(LowCardinality(String)))
      DEFAULT arrayResize([['']], length(clickhouse_queries.sql))
  - clickhouse_queries.array_join_columns Array(Array(LowCardinality(String)))
      DEFAULT arrayResize([['']], length(clickhouse_queries.sql))
  - clickhouse_queries.bytes_scanned Array(UInt64)
indexes:
  - bf_projects projects TYPE bloom_filter
engine: MergeTree
partition_by: toMonday(timestamp)
order_by: dataset, referrer, toStartOfDay(timestamp), request_id
shard_by: cityHash64(request_id)
ttl: timestamp + toIntervalDay(30)
settings:
  min_bytes_for_wide_part: 10000000
  ttl_only_drop_parts: 1
