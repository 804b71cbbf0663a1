#!/usr/bin/env python3
"""Compare the rows of two databases.  Usage: same-rows.py DATABASE DATABASE

Prints "TABLE ROWS" for each table that has any, and each difference on standard error.
"""
import collections
import json
import os
import re
import sys
import urllib.request

# These depend on the order in which rows arrived, or on where batches ended.
ARBITRARY = re.compile(r"AggregateFunction\((any|argMax|histogram|quantilesTDigest"
                       r"|groupUniqArray\(\d)")
# Of trace items, upstream writes attributes in a new order each time, and a random session id
# where there is none.
CLOCK = "sentry._internal.ingested_at"
KEY_LISTS = re.compile("_hash_map_|attribute_keys_hash|attributes_")
RANDOM = re.compile(r"eap_items_\w+\.session_id")


def ask(sql, **options):
    request = urllib.request.Request(
        f"http://127.0.0.1:{os.environ['CLICKHOUSE_HTTP_PORT']}/?default_format=JSONEachRow",
        sql.encode(), {"X-ClickHouse-User": os.environ["CLICKHOUSE_USER"],
                       "X-ClickHouse-Key": os.environ["CLICKHOUSE_PASSWORD"]})
    with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request) as reply:
        return [json.loads(line, **options) for line in reply]


def expression(name, kind):
    if "groupUniqArray" in kind:
        return f"arraySort(finalizeAggregation(`{name}`))"
    if kind.startswith("AggregateFunction"):
        return f"finalizeAggregation(`{name}`)"
    if kind.startswith("Map(String"):
        return f"mapSort(mapFilter((k, v) -> k != '{CLOCK}', `{name}`))"
    if kind.startswith("Array") and KEY_LISTS.match(name):
        return f"arraySort(`{name}`)"
    return f"`{name}`"


def rows(database, table):
    """A rollup is read merged, with its sums rounded.  Any other table is read as it is."""
    rollup = re.match("Aggregating|Summing", table["engine"])
    columns = ", ".join(
        f"{expression(name, kind)} AS `={name}`" for name, kind in table["columns"]
        if not ARBITRARY.match(kind) and not RANDOM.match(f"{table['name']}.{name}"))
    return ask(f"SELECT {columns} FROM {database}.{table['name']} {'FINAL' if rollup else ''}",
               parse_float=(lambda text: f"{float(text):.9g}") if rollup else float)


def difference(ours, theirs):
    ours, theirs = (collections.Counter(map(json.dumps, side)) for side in (ours, theirs))
    return ours - theirs, theirs - ours


def explain(name, ours, theirs):
    print(f"{name} differs: {len(ours)} and {len(theirs)} rows", file=sys.stderr)
    for column in (ours + theirs)[0]:
        only = difference(*([row[column] for row in side] for side in (ours, theirs)))
        if any(only):
            print(f"  {column[1:]}:", *(f"{side.total()} like {min(side, default='')[:300]}"
                                        for side in only), sep="\n    ", file=sys.stderr)


def main(first, second):
    status = 0
    for table in ask(f"""
            SELECT t.name AS name, any(engine) AS engine, groupArray([c.name, type]) AS columns
            FROM system.tables AS t JOIN system.columns AS c
                ON c.table = t.name AND c.database = t.database
            WHERE t.database IN ('{first}', '{second}') AND t.total_rows > 0
                AND t.engine LIKE '%MergeTree' AND t.name NOT IN ('migrations_local', 'snuba_state')
            GROUP BY name ORDER BY name"""):
        table["columns"] = dict(table["columns"]).items()
        ours, theirs = rows(first, table), rows(second, table)
        print(table["name"], len(ours))
        if any(difference(ours, theirs)):
            explain(table["name"], ours, theirs)
            status = 1
    return status


sys.exit(main(*sys.argv[1:]))
