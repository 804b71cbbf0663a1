"""Damage valid queries at random, and compare our strict parsers with upstream's on the results.

Usage: PYTHON compare-upstream.py COUNT, with a Python that can import snuba.
Both must accept the same texts and, for SnQL, build the same trees.
"""
import json
import logging
import pathlib
import random
import re
import subprocess
import sys

from snuba.datasets.factory import get_dataset
from snuba.query import expressions as ex

METRICS = get_dataset("metrics")  # the parsers load only after the datasets

from snuba.query.mql.parser import parse_mql_query_body  # noqa: E402
from snuba.query.snql.parser import parse_snql_query_initial  # noqa: E402

PIECES = list(" \n\u00a0()[]{},'\"`\\.:@/*+-=<>!_01eax") + ["AND", "OR", " AS ", "IN", "by", "  "]

# Texts on which we differ by design: upstream misreads them, or one side refuses them only later.
ONLY_UPSTREAM_ACCEPTS = re.compile("|".join([
    r"(LIMIT|OFFSET|GRANULARITY|SAMPLE)\s+-",  # a negative count
    r"AS\s+(``|[^\w.+*/:\[\]`-]|$)",  # an empty alias
    r"\\[12g]",  # a reference to a group of a regular expression
    r"e\+\d{3}",  # an infinite number
    r"ARRAY JOIN.*[\s,](-?\d|')",  # a literal for an array
    r"(WHERE|HAVING|AND|OR|/)\s*NOT\s",  # a column called NOT
    r"\((?!e:)\w+: *events",  # two aliases for one side of a join
]))
ONLY_WE_ACCEPT = re.compile("|".join([
    r"(?i:\b(null|true|false)[\w.:@/])",  # a column that starts like a constant
    r"(MATCH\s+\(|: )\s*[a-zA-Z_]+\d",  # an entity with a digit, as users' own may have
]))
NO_SYNTAX_ERROR = re.compile("valid entity|valid Storage|relationship|used to join|Error: |type")
MQL_DIFFERS = re.compile("|".join([
    r"(?i:\b(and|or)([\w.]|\s*:))",  # a tag that starts like a joint
    r"[:/@][^`(){}]*[\s,][^`(){}]*[@`]|\([^`]*\s[^()]*@|@[^`(){]*\s",  # an MRI that names nothing
    r"\(\s*[\d.]+\s*\)(?!\()",  # a number in parentheses
]))


def damage(text, dice):
    for _ in range(dice.choice([1, 1, 2])):
        at = dice.randrange(len(text))
        text = text[:at] + dice.choice(["", dice.choice(PIECES)] * 2 + [" "]) + \
            text[at + dice.choice([0, 0, 1, 1, 2]):]
    return text


def flat(name, args):
    """Upstream nests AND and OR in pairs."""
    if name not in ("and", "or"):
        return args
    return [term for a in args for term in (a[3] if a[:2] == ["call", name] else [a])]


def theirs(e):
    if e is None:
        return None
    if isinstance(e, ex.Literal):
        return ["literal", repr(e.value), e.alias]
    if isinstance(e, ex.Column):
        return ["column", e.column_name, e.alias]
    if isinstance(e, ex.Argument):
        return ["argument", e.name, e.alias]
    if isinstance(e, ex.Lambda):
        return ["lambda", list(e.parameters), theirs(e.transformation)]
    args = [theirs(p) for p in e.parameters]
    if isinstance(e, ex.FunctionCall):
        return ["call", e.function_name, e.alias, flat(e.function_name, args)]
    inner = e.internal_function
    return ["curried", inner.function_name, e.alias, [theirs(p) for p in inner.parameters], args]


def ours(e):
    if e is None:
        return None
    kind, value = next(iter(e.items()))
    args, params = ([ours(a) for a in e.get(key, [])] for key in ("args", "params"))
    if kind == "call":
        return [kind, value, e.get("as"), flat(value, args)]
    if kind == "curried":
        return [kind, value, e.get("as"), params, args]
    if kind == "lambda":
        return [kind, [p[1] for p in params], args[0]]
    if kind in ("column", "subscript", "argument"):
        return [kind.replace("subscript", "column"), value, e.get("as")]
    return ["literal", repr(None if kind == "null" else value), e.get("as")]


def their_query(q):
    return [[[s.name, theirs(s.expression)] for s in q.get_selected_columns()],
            [theirs(e) for e in q.get_groupby()], [theirs(e) for e in q.get_arrayjoin() or []],
            theirs(q.get_condition()), theirs(q.get_having()),
            [[theirs(o.expression), o.direction.value == "DESC"] for o in q.get_orderby()],
            q.get_limit(), q.get_offset(), q.get_granularity(), q.has_totals()]


def our_query(q):
    return [[[s["name"], ours(s["expr"])] for s in q["select"]],
            [ours(e) for e in q.get("group_by", [])], [ours(e) for e in q.get("array_join", [])],
            ours(q.get("where")), ours(q.get("having")),
            [[ours(o["expr"]), "descending" in o] for o in q.get("order_by", [])],
            q["limit"], q.get("offset", 0), q.get("granularity"), "totals" in q]


def parse_all(texts, extra):
    """Our trees, by the text of each query that we accept."""
    bodies = "".join(json.dumps({"query": text, **extra}) + "\n" for text in texts)
    run = subprocess.run(["snql-parse"], input=bodies.encode(), capture_output=True)
    assert run.returncode in (0, 1), run.stderr[-2000:]
    return {r["source"]["text"]: r["query"] for r in map(json.loads, run.stdout.splitlines())}


def snql_difference(text, tree):
    try:
        query = parse_snql_query_initial(text)
    except Exception as error:
        agreed = tree is None or ONLY_WE_ACCEPT.search(text) or NO_SYNTAX_ERROR.search(str(error))
        return None if agreed else "only we accept"
    if tree is None:
        return None if ONLY_UPSTREAM_ACCEPTS.search(text) else "only upstream accepts"
    if their_query(query) != our_query(tree) and not ONLY_UPSTREAM_ACCEPTS.search(text):
        return "the trees differ"
    return None


def mql_difference(text, tree):
    try:
        parse_mql_query_body(text, METRICS)
    except Exception as error:
        agreed = tree is None or "Rule" not in str(error) and "line" not in str(error)
        return None if agreed or MQL_DIFFERS.search(text) else "only we accept"
    return None if tree or MQL_DIFFERS.search(text) else "only upstream accepts"


def compare(file, extra, difference, count):
    seeds = (pathlib.Path(__file__).parent / file).read_text().split(";\n")[:-1]
    dice = random.Random(1)
    texts = seeds + [damage(dice.choice(seeds), dice) for _ in range(count)]
    trees = parse_all(texts, extra)
    faults = [(fault, text) for text in texts if (fault := difference(text, trees.get(text)))]
    for fault, text in faults:
        print(f"{fault}: {text!r}")
    print(f"{file}: {len(texts)} texts, {len(trees)} accepted, {len(faults)} differences")
    return all(seed in trees for seed in seeds) and not faults


def main():
    logging.disable()
    context = {"start": "2026-01-01", "end": "2026-01-02", "rollup": {"granularity": 60},
               "scope": {"org_ids": [1], "project_ids": [1]}, "indexer_mappings": {},
               "limit": None, "offset": None}
    extra = {"dataset": "metrics", "mql_context": context}
    count = int(sys.argv[1])
    sys.exit(not all([
        compare("strict.snql", {}, snql_difference, count),
        compare("strict.mql", extra, mql_difference, count),
    ]))


main()
