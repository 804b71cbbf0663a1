#!/usr/bin/env python3
"""Compare a database with upstream's tables.json, and print each difference.

Usage: same-tables.py TABLES.JSON < ROWS, where ROWS answers the query that --query prints.
"""
import json
import re
import sys

QUERY = """
SELECT name, engine, engine_full, partition_key, primary_key, sorting_key, sampling_key, as_select,
    create_table_query, columns, indexes
FROM system.tables
LEFT JOIN (SELECT table, arraySort(groupArray(
        (position, name, type, default_kind, default_expression, compression_codec))) AS columns
    FROM system.columns WHERE database = currentDatabase() GROUP BY table) AS c ON c.table = name
LEFT JOIN (SELECT table, groupArray((name, type_full, expr, granularity)) AS indexes
    FROM system.data_skipping_indices WHERE database = currentDatabase() GROUP BY table) AS i
    ON i.table = name
WHERE database = currentDatabase()
SETTINGS output_format_json_quote_64bit_integers = 0 FORMAT JSONEachRow
"""


def plain(text):
    """Without what differs between versions of ClickHouse: quotes, spaces and parentheses."""
    return re.sub(r"[`()\s]|\b(snuba|default)\.", "", str(text or ""))


def clause(pattern, text):
    found = re.search(pattern, text)
    return found and found[1]


def pairs(want, have):
    yield "engine", want["engine"], have["engine"]
    if want["engine"] == "MaterializedView":
        yield "select", want["select"], have["as_select"]
        yield "target", want["target"], clause(r" TO (\S+)", have["create_table_query"])
        return
    for key in "partition_key", "primary_key", "sorting_key", "sampling_key":
        yield key, want[key], have[key]
    yield "ttl", want["ttl"], clause(r" TTL (.*) SETTINGS", have["engine_full"])
    yield "arguments", want["engine_args"], clause(r"^\w+\((.*?)\)(?: [A-Z]|$)", re.sub(
        r"^Merge\('\w+'", "Merge(currentDatabase()", have["engine_full"]))
    for name, value in want["settings"].items():
        yield name, value, clause(r"\b%s = ([^,]+)" % name, have["engine_full"])
    yield "number of columns", len(want["columns"]), len(have["columns"])
    for column, found in zip(want["columns"], have["columns"]):
        for (part, value), found_value in zip(column.items(), found[1:]):
            yield "%s of %s" % (part, column["name"]), value, found_value
    yield "indexes", sorted(tuple(index.values()) for index in want["indexes"]), sorted(
        tuple(index) for index in have["indexes"])


if sys.argv[1] == "--query":
    sys.exit(print(QUERY))
tables = {table["name"]: table for table in map(json.loads, sys.stdin)}
wanted = [table for table in json.load(open(sys.argv[1]))["tables"] if table["in_use"]]
faults = ["%s: %s is %s, not %s" % (table["name"], part, found, value)
          for table in wanted for part, value, found in pairs(table, tables[table["name"]])
          if plain(value) != plain(found)]
print("\n".join(faults) or "%d tables and views are the same" % len(wanted))
sys.exit(bool(faults))
