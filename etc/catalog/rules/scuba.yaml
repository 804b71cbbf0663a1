# What all Scuba tables share; see snuba-tables(7).  Users' rows are stored in this layout, so a
# change must leave the old form readable.
version: v1
kind: rules
name: scuba

rows:
  columns:
    - time DateTime64(6, 'UTC') CODEC(Delta(8), ZSTD(1))
    - time_key LowCardinality(String)
    # With the time, this tells rows apart, and so decides a row's shard and its luck in a sample.
    - serial UInt64 CODEC(Delta(8), ZSTD(1))
    - weight UInt64 CODEC(ZSTD(1))
    # The factor that subsampling has put into the weight.
    - thinned UInt32 DEFAULT 1 CODEC(ZSTD(1))
    - data JSON(max_dynamic_paths=128) CODEC(ZSTD(1))
  engine: MergeTree
  partition_by: toYYYYMM(time)
  order_by: time
  shard_by: cityHash64(time, serial)
  # A key is ten times slower to read from a part that is one file, so only small parts are.
  settings: {min_rows_for_wide_part: 20000, min_bytes_for_wide_part: 0}

# Each shard notes the keys and types of the rows that it gets.  Two more types are marks: "time"
# for a key that gave a row its time, and "weight" once a row weighs more than 1.
keys:
  columns:
    - path String
    - type String
  engine: ReplacingMergeTree
  order_by: path, type

keys_select: >-
  SELECT entry.1 AS path, entry.2 AS type FROM (
    SELECT arrayJoin(arrayConcat(
      arrayFlatten(arrayMap((p, types) -> arrayMap(t -> (p, t), types),
        mapKeys(distinctJSONPathsAndTypes(data)), mapValues(distinctJSONPathsAndTypes(data)))),
      arrayMap(p -> (toString(p), 'time'), groupUniqArrayIf(time_key, time_key != '')),
      if(max(weight) > 1, [('', 'weight')], []))) AS entry
    FROM ROWS)
