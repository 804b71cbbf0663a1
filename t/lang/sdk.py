"""Queries that the real snuba-sdk builds, posted as Sentry posts them.

Usage: sdk.py events | sdk.py check URL
The first prints the messages that the second expects to have been stored, beside sessions.sh's.
"""
import itertools
import json
import sys
import unittest
import urllib.request
import uuid
from datetime import datetime, timedelta, timezone

import snuba_sdk as sdk
from snuba_sdk import Column, Condition, Function, Op

NOW = datetime.now(timezone.utc)
START, END = NOW - timedelta(days=1), NOW + timedelta(minutes=1)
STRINGS = ["".join(chars) for length in (1, 2, 3)
           for chars in itertools.product("\\'\"\n%n1", repeat=length)]


def print_events():
    """One event for each string; its group is the string's number."""
    for number, text in enumerate(STRINGS, 1):
        print(json.dumps([2, "insert", {
            "event_id": uuid.UUID(int=number).hex, "primary_hash": "0" * 32, "project_id": 1,
            "organization_id": 1, "group_id": number, "message": text, "retention_days": 90,
            "platform": "python" if number % 3 else "java",
            "datetime": NOW.strftime("%Y-%m-%dT%H:%M:%S.%fZ"),
            "data": {"received": NOW.timestamp(), "tags": [["text", text]]},
        }, {}]))


def post(dataset, language, query):
    request = sdk.Request(dataset, "tests", query, tenant_ids={"referrer": "tests"})
    with urllib.request.urlopen(f"{URL}/{dataset}/{language}", request.serialize().encode()) as r:
        return json.load(r)


def scope(entity=None):
    time = Column("timestamp", entity)
    return [Condition(Column("project_id", entity), Op.IN, [1]),
            Condition(time, Op.GTE, START), Condition(time, Op.LT, END)]


def events(select, *where, **clauses):
    return sdk.Query(sdk.Entity("events"), select, where=scope() + list(where), **clauses)


def rows(query):
    return [list(row.values()) for row in post("events", "snql", query)["data"]]


GROUP, MESSAGE, PLATFORM = Column("group_id"), Column("message"), Column("platform")
COUNT = Function("count", [], "n")


class SnQL(unittest.TestCase):
    def test_each_string_finds_its_own_row(self):
        for first in range(0, len(STRINGS), 50):
            texts = STRINGS[first:first + 50]
            found = rows(events([
                Function("groupArrayIf", [GROUP, Function(op, [column, value])], f"{op}{i}")
                for i, text in enumerate(texts)
                for op, column, value in (
                    ("equals", Column("tags[text]"), text),
                    ("like", MESSAGE, text.replace("\\", "\\\\").replace("%", "\\%")))]))
            self.assertEqual(found[0], [[first + i // 2 + 1] for i in range(2 * len(texts))])

    def test_strings_come_back_as_they_went(self):
        found = rows(events([GROUP, MESSAGE], Condition(Column("tags[text]"), Op.IN, STRINGS)))
        self.assertEqual([text for _, text in sorted(found)], STRINGS)

    def test_clauses(self):
        query = events([COUNT], sdk.Or([Condition(GROUP, Op.LTE, 5), Condition(GROUP, Op.IS_NULL)]),
                       groupby=[PLATFORM], having=[Condition(COUNT, Op.GT, 0)],
                       orderby=[sdk.OrderBy(COUNT, sdk.Direction.DESC)],
                       limitby=sdk.LimitBy([PLATFORM], 1), limit=sdk.Limit(5), offset=sdk.Offset(1),
                       granularity=sdk.Granularity(60), totals=sdk.Totals(True))
        reply = post("events", "snql", query)
        self.assertEqual(reply["data"], [{"platform": "java", "n": 1}])
        self.assertEqual(reply["totals"]["n"], 5)

    def test_expressions(self):
        x = sdk.Identifier("x")
        query = events([
            sdk.AliasedExpression(PLATFORM, "tags[a]"),
            Function("arrayMap", [sdk.Lambda(["x"], Function("plus", [x, GROUP])), [1, -2]], "m"),
            Function("tuple", [None, True, 1e20, 0.5], "p(50)@x"),
        ], Condition(GROUP, Op.EQ, 3))
        self.assertEqual(rows(query), [["java", [4, 1], [None, True, 1e20, 0.5]]])

    def test_subquery(self):
        inner = events([COUNT], Condition(GROUP, Op.LTE, 9), groupby=[PLATFORM])
        top = sdk.CurriedFunction("quantileExact", [1], [Column("n")], "top")
        self.assertEqual(rows(sdk.Query(inner, [top])), [[6]])

    def test_join(self):
        e, g = sdk.Entity("events", "e"), sdk.Entity("group_attributes", "g")
        query = sdk.Query(sdk.Join([sdk.Relationship(e, "attributes", g)]),
                          [Column("group_id", e), Column("group_status", g)],
                          where=scope(e) + [Condition(Column("group_id", e), Op.EQ, 2),
                                            Condition(Column("project_id", g), Op.EQ, 1)])
        self.assertEqual(rows(query), [[2, 0]])  # a left join, and no attributes are stored

    def test_long_lists(self):
        terms = sdk.Or([Condition(GROUP, Op.EQ, i) for i in range(2, 10002, 2)])
        ids = Condition(GROUP, Op.IN, list(range(3, 150003, 3)))
        self.assertEqual(rows(events([COUNT], terms, ids)), [[len(STRINGS) // 6]])


class MQL(unittest.TestCase):
    def test_formula(self):
        mri = "c:sessions/session@none"
        series = sdk.Timeseries(sdk.Metric(mri=mri), "sum", groupby=[Column("release")])
        crashed = series.set_filters([Condition(Column("status"), Op.IN, ["crashed"])])
        query = sdk.MetricsQuery(
            sdk.Formula("minus", [1, sdk.Formula("divide", [crashed, series])]), START, END,
            sdk.Rollup(totals=True, granularity=60), sdk.MetricsScope([1], [1], "sessions"),
            indexer_mappings={mri: 2**63 + 1, "status": 10, "crashed": 12, "release": 20})
        self.assertEqual(post("metrics", "mql", query)["data"],
                         [{"aggregate_value": 0.875, "release": 21}])


if sys.argv[1] == "events":
    print_events()
else:
    URL = sys.argv[2]
    urllib.request.install_opener(urllib.request.build_opener(urllib.request.ProxyHandler({})))
    unittest.main(argv=sys.argv[:1])
