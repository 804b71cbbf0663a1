#!/usr/bin/env python3
"""Measure snql-plan: its CPU beside upstream's, its start, its growth, and the rows its SQL reads.

usage: SNUBA_BUILD=DIR [SNUBA_TEST_UPSTREAM_PYTHON=COMMAND] t/perf/plan.py [PART...]

The parts are cpu, start, growth and rows.  The first and the last need upstream's recorded queries,
in SNUBA_SHARED or ../shared; start needs hyperfine.
"""

import gzip
import json
import os
import re
import resource
import subprocess
import sys
import tempfile
from pathlib import Path

from api import HERE, clickhouse, output, server, use_engine

RECORDED = Path(os.environ.get("SNUBA_SHARED", HERE.parents[2] / "shared"), "conformance")
SCOPE = ["--since=1h", "--project=1"]

# Upstream's stages from a request's text to SQL, timed once it has started and warmed up.
UPSTREAM = """
import json, sys, time
from snuba.core.initialize import initialize_snuba
initialize_snuba()
from snuba.clickhouse.formatter.query import format_query
from snuba.datasets.factory import get_dataset
from snuba.pipeline.query_pipeline import QueryPipelineResult
from snuba.pipeline.stages.query_processing import EntityProcessingStage, StorageProcessingStage
from snuba.query.query_settings import HTTPQuerySettings
from snuba.request.schema import RequestSchema
from snuba.request.validation import build_request, parse_snql_query
from snuba.utils.metrics.timer import Timer

def plan(line):
    body, timer = json.loads(line), Timer("plan")
    request = build_request(body, parse_snql_query, HTTPQuerySettings, schema,
                            get_dataset(body.get("dataset", "events")), timer, "perf")
    step = QueryPipelineResult(request, None, request.query_settings, timer)
    step = StorageProcessingStage().execute(EntityProcessingStage().execute(step))
    return format_query(step.data)

schema = RequestSchema.build(HTTPQuerySettings)
lines = open(sys.argv[1]).readlines()
for line in lines[::20]:
    plan(line)
started = time.process_time()
for line in lines:
    plan(line).get_sql()
print(time.process_time() - started)
"""


def cpu_of(*arguments, runs=5):
    """The least CPU seconds of some runs of snql-plan, its start included."""
    def run():
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        subprocess.run(["snql-plan", "-osql", *arguments], stdout=subprocess.DEVNULL, check=True)
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
        return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
    return min(run() for _ in range(runs))


def cpu():
    queries = Path("queries").resolve()
    queries.write_bytes(gzip.decompress((RECORDED / "queries.txt.gz").read_bytes()))
    count, ours = len(queries.read_text().splitlines()), cpu_of(queries)
    print(f"{count} queries: snql-plan takes {ours / count * 1e6:.1f} us of CPU for each")
    python = os.environ.get("SNUBA_TEST_UPSTREAM_PYTHON")
    if not python:
        print("upstream: skipped")
        return
    with server(["redis-server", "--bind", "127.0.0.1", "--port", "{}", "--save", ""]) as (_, port):
        os.environ.update(REDIS_HOST="127.0.0.1", REDIS_PORT=str(port), LOG_LEVEL="critical")
        theirs = float(output(python, "-c", UPSTREAM, queries).split()[-1])
    print(f"upstream takes {theirs / count * 1e6:.0f} us,"
          f" {theirs / ours:.0f} times that (target 200)")


def start():
    Path("q").write_text("MATCH (events) SELECT count() AS n BY platform WHERE tags[a] = 'b'")
    pipes = ["cat q | cat", f"snql-parse {' '.join(SCOPE)} q | snql-plan"]
    output("hyperfine", "-N", "--warmup=20", "--runs=500", "--export-json=times", "--style=none",
           "sh -c :", *(f"sh -c '{pipe}'" for pipe in pipes))
    results = json.loads(Path("times").read_text())["results"]
    shell, cats, ours = (result["min"] * 1000 for result in results)
    print(f"cat | cat takes {cats - shell:.2f} ms and snql-parse | snql-plan {ours - shell:.2f} ms,"
          f" {(ours - shell) / (cats - shell):.1f} times that (target 5)")


def growth():
    shapes = {
        "OR terms": (5000, "count() WHERE ", "tags[k] = '{}'", " OR ", ""),
        "AND terms": (5000, "count() WHERE ", "tags[k{0}] = '{0}'", " AND ", ""),
        "ids": (15000, "count() WHERE group_id IN tuple(", "{}", ",", ")"),
        "UUIDs": (5000, "count() WHERE event_id IN tuple(", "'{:032x}'", ",", ")"),
        "groups": (5000, "count() BY ", "plus(group_id, {0}) AS g{0}", ",", ""),
    }
    for name, (count, head, item, between, tail) in shapes.items():
        times = []
        for size in count, 10 * count:
            items = between.join(item.format(i) for i in range(size))
            Path("q").write_text(f"MATCH (events) SELECT {head}{items}{tail}")
            times.append(f"{size} in {cpu_of(*SCOPE, 'q') * 1000:.1f} ms")
        print(f"{name}: {', '.join(times)}")


def rows_read(database, sql):
    steady = "&wait_end_of_query=1&use_query_condition_cache=0&max_threads=1"
    database.connection.request("POST", database.path + steady, sql.encode(), database.headers)
    response = database.connection.getresponse()
    response.read()
    assert response.status == 200, sql
    return int(json.loads(response.headers["X-ClickHouse-Summary"])["read_rows"])


def rows():
    """Granules of 16 rows let the indexes matter on the recorded tables, which are small."""
    sys.path.insert(0, str(RECORDED))
    import replay

    use_engine()
    env, database = os.environ, clickhouse()
    for statement in output("snuba-migrate", "plan", "--offline").split(";\n")[:-1]:
        statement = re.sub(r"index_granularity = \d+, ", "", statement)
        database.post(statement.replace("\nSETTINGS ", "\nSETTINGS index_granularity = 16, "))
    loader = replay.Database(f"http://127.0.0.1:{env['CLICKHOUSE_HTTP_PORT']}",
                             env["CLICKHOUSE_USER"], env["CLICKHOUSE_PASSWORD"],
                             env["CLICKHOUSE_DATABASE"], RECORDED / "fixtures")
    pairs = []
    for path in sorted(RECORDED.glob("api/*.jsonl.gz")):
        for scenario in replay.read_lines(path):
            loader.load(scenario.get("fixtures", []), scenario["rows"])
            for request in (r for r in scenario["requests"] if r["status"] == 200):
                body = request["body"]
                body = json.loads(body) if isinstance(body, str) else body
                if request["path"] != "/query":
                    body["dataset"] = request["path"].split("/")[1]
                Path("q").write_text(json.dumps(body))
                sql = output("snql-plan", "-o", "sql", "q")
                pairs.append((rows_read(database, sql), rows_read(database, request["sql"])))
                if pairs[-1][0] > pairs[-1][1]:
                    print(f"{scenario['id']}: {pairs[-1][0]} rows, and upstream {pairs[-1][1]}")
    print(f"of {len(pairs)} queries, {sum(a > b for a, b in pairs)} read more rows than upstream's"
          f" SQL and {sum(a < b for a, b in pairs)} fewer; in all {sum(a for a, _ in pairs)}"
          f" against {sum(b for _, b in pairs)}")


def main(home):
    build = Path(os.environ["SNUBA_BUILD"]).resolve()
    for name in [name for name in os.environ if name.startswith("CLICKHOUSE_")]:
        del os.environ[name]
    os.environ.update(PATH=f"{build}:{os.environ['PATH']}", SNUBA_HOME=home,
                      SNUBA_CONFIG=os.devnull)
    os.chdir(home)
    try:
        for name in sys.argv[1:] or ["cpu", "start", "growth", "rows"]:
            if name in ("cpu", "rows") and not RECORDED.is_dir():
                print(f"{name}: skipped")
            else:
                {"cpu": cpu, "start": start, "growth": growth, "rows": rows}[name]()
    finally:
        output("snuba-engine", "stop")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as directory:
        main(directory)
