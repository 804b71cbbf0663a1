#!/usr/bin/env python3
"""Check on seeded random queries that leaving out an optimizer changes no row.

usage: optimizers.py COUNT, with CLICKHOUSE_* naming a server that holds the rows of *.sql here.
"""

import collections
import http.client
import os
import random
import subprocess
import sys

OPTIMIZERS = "simplify hash-map array-filter having-filter prewhere push-down prune".split()

# In these, # stands for a random digit.
TAGS = [
    "tags[a] = '#'", "tags[b] IN tuple('#', '#')", "tags[b] IN tuple('#', '')", "tags[a] != '#'",
    "ifNull(tags[a], '') != '' AND ifNull(tags[a], '') = '#'", "tags[empty] = ''", "tags[c] = '#'",
    "tags[a] = '#' AND tags[a] != '#'", "not(tags[a] = '#')", "tags_key = 'a'",
    "tags_key IN tuple('b', 'empty')", "tags_value = '#'",
]
ENTITIES = {
    "events": (
        ["release = '#'", "group_id IN tuple(#, #)", "group_id > #", "release IS NULL"],
        ["platform", "release", "group_id", "tags_key", "tags_value", "tags[a]",
         "arraySlice(arrayMap(x -> upper(x), modules.name), #, 2)"],
    ),
    "transactions": (
        ["transaction_name = '#'", "span_id < '#0'", "has(spans.op, '#') = 1",
         "has(spans.group, '1#') = 1", "arrayJoin(spans.op) IN tuple('#', 'db')",
         "tuple(arrayJoin(spans.op), arrayJoin(spans.group)) IN array(tuple('#', '1#'))"],
        ["transaction_op", "duration", "tags_key", "arrayJoin(spans.op)", "arrayJoin(spans.group)",
         "arrayJoin(spans.exclusive_time)"],
    ),
    "replays": (["environment = '#'"], ["replay_id", "replay_id", "environment", "tags_value"]),
}


def condition(dice, choices):
    if dice.random() < 0.2:
        return f"(({dice.choice(choices)}) OR ({dice.choice(choices)}))"
    return dice.choice(choices)


def query(dice):
    entity = dice.choice(list(ENTITIES))
    conditions, columns = ENTITIES[entity]
    keys = [f"{key} AS k{i}" for i, key in enumerate(dice.sample(columns, dice.randint(1, 3)))]
    terms = [condition(dice, dice.choice([TAGS, conditions])) for _ in range(dice.randint(1, 3))]
    text = f"MATCH ({entity}) SELECT count() AS n, max(offset) AS m BY {', '.join(keys)}"
    text += f" WHERE {' AND '.join(terms)}"
    if entity == "replays":
        text += f" HAVING sum(user_id = '#') {dice.choice(['!= 0', '>= 1', '= 0', '> 10'])}"
    if dice.random() < 0.3:
        limit = dice.choice(["", "", "ORDER BY k0, n, m LIMIT 3"])
        outer = dice.choice(["k0 IS NOT NULL", "k0 = k0 AND n > #0", "k0 IS NULL"])
        text = f"MATCH {{ {text} {limit} }} SELECT count(), sum(n) WHERE {outer}"
    elif dice.random() < 0.3:
        text += " TOTALS True"
    return "".join(str(dice.randrange(5)) if c == "#" else c for c in text)


def plan(queries, *options):
    command = ["snql-plan", "-o", "sql", "--since=2037-06-07", "--until=2037-06-08", "--project=1"]
    return subprocess.run([*command, *options], input=";\n".join(queries), text=True, check=True,
                          stdout=subprocess.PIPE).stdout.splitlines()


def rows(server, sql):
    env = os.environ
    login = {"X-ClickHouse-User": env["CLICKHOUSE_USER"],
             "X-ClickHouse-Key": env["CLICKHOUSE_PASSWORD"]}
    server.request("POST", "/?database=" + env["CLICKHOUSE_DATABASE"], sql.encode(), login)
    reply = server.getresponse()
    text = reply.read().decode()
    assert reply.status == 200, f"{sql}\n{text}"
    return sorted(text.splitlines())


def main():
    dice = random.Random(1)
    queries = [query(dice) for _ in range(int(sys.argv[1]))]
    server = http.client.HTTPConnection("127.0.0.1", int(os.environ["CLICKHOUSE_HTTP_PORT"]))
    without = {name: plan(queries, "--without", name) for name in OPTIMIZERS}
    telling = collections.Counter()
    for i, sql in enumerate(plan(queries)):
        others = {name: plans[i] for name, plans in without.items() if plans[i] != sql}
        expected = rows(server, sql) if others else None
        for name, other in others.items():
            assert rows(server, other) == expected, f"{name} changes {queries[i]}\n{sql}\n{other}"
            telling[name] += bool(expected)
    print("queries with rows that each optimizer changed:", dict(telling))
    assert all(telling[name] for name in OPTIMIZERS)


if __name__ == "__main__":
    main()
