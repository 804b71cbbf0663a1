#!/usr/bin/env python3
"""Measure Scuba tables on a log of 30 keys, beside ClickHouse's own ways, in one run.

Usage: SNUBA_BUILD=DIR t/perf/tables.py [ROWS [COPIES]]

ROWS (1,000,000) are loaded, and queried once there are COPIES (10) of them.  All runs on loopback,
in a temporary home.  CPU is that of the tools and the engine together.
"""

import http.client
import json
import os
import shlex
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from urllib.parse import urlencode

ROWS = int(sys.argv[1]) if len(sys.argv) > 1 else 1_000_000
COPIES = int(sys.argv[2]) if len(sys.argv) > 2 else 10
QUERY = ("SELECT route, count(*), avg(ms) FROM {} WHERE status >= 500 "
         "GROUP BY route ORDER BY route")
DECLARED = """
kind: storage
name: declared
schema:
  columns: [stamp DateTime, route Nullable(String), status Nullable(Int64), ms Nullable(Float64)]
"""


def run(*command, **options):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True,
                          stderr=subprocess.DEVNULL, **options).stdout


def clickhouse(sql, path=os.devnull):
    server = http.client.HTTPConnection("127.0.0.1", engine["CLICKHOUSE_HTTP_PORT"],
                                        blocksize=1 << 20)
    with open(path, "rb") as body:
        server.request("POST", "/?" + urlencode(dict(query=sql, database="snuba", async_insert=0)),
                       body, {"X-ClickHouse-User": engine["CLICKHOUSE_USER"],
                              "X-ClickHouse-Key": engine["CLICKHOUSE_PASSWORD"],
                              "Content-Length": os.path.getsize(path)})
    reply = server.getresponse()
    assert reply.status == 200, reply.read()
    return reply.read()


def cpu():
    fields = Path(f"/proc/{pid}/stat").read_text().rsplit(")", 1)[1].split()
    own = os.times()
    return (sum(map(int, fields[11:13])) / os.sysconf("SC_CLK_TCK")
            + own.children_user + own.children_system)


def timed(work, times=1):
    """The median wall time of a piece of work, and its mean CPU time."""
    walls, before = [], cpu()
    for _ in range(times):
        start = time.monotonic()
        work()
        walls.append(time.monotonic() - start)
    return statistics.median(walls), (cpu() - before) / times


def compare(what, ours, theirs, other):
    print(f"{what}: {ours[0]:.3f} s ({ours[1]:.3f} s of CPU); {other}: {theirs[0]:.3f} s "
          f"({theirs[1]:.3f}); theirs/ours {theirs[0] / ours[0]:.2f} ({theirs[1] / ours[1]:.2f})",
          flush=True)


def await_merges():
    while int(clickhouse("SELECT count() FROM system.merges")):
        time.sleep(0.5)


def load_ours(log):
    run("snuba-query", "DROP TABLE IF EXISTS t")
    times = timed(lambda: run("snuba-consume", "--table", "t", log))
    await_merges()
    return times


def load_theirs(log):
    clickhouse("CREATE TABLE own (data JSON) ENGINE = MergeTree ORDER BY tuple()")
    times = timed(lambda: clickhouse("INSERT INTO own FORMAT JSONAsObject", log))
    assert int(clickhouse("SELECT count() FROM own")) == ROWS
    clickhouse("DROP TABLE own SYNC")
    return times


def measure_load(log):
    """The median of three loads each way, in turn, each into a new table."""
    runs = [(load_ours(log), load_theirs(log)) for _ in range(3)]
    print("loads, in seconds:", ", ".join(f"{a[0]:.2f} and {b[0]:.2f}" for a, b in runs))
    ours, theirs = (sorted(side)[1] for side in zip(*runs))
    size = int(clickhouse("SELECT sum(bytes_on_disk) FROM system.parts "
                          "WHERE active AND table LIKE 'scuba_%'"))
    compare(f"load of {ROWS:,} rows", ours, theirs, "ClickHouse's own")
    print(f"size: {size:,} bytes, {os.path.getsize(log) / size:.1f} times smaller than the JSON")


def measure_delay():
    delays = []
    with subprocess.Popen(["snuba-consume", "--table", "live"], stdin=subprocess.PIPE,
                          stderr=subprocess.DEVNULL, text=True) as consumer:
        for i in range(5):
            start = time.monotonic()
            print(json.dumps({f"key{i}": 1}), file=consumer.stdin, flush=True)
            while subprocess.run(["snuba-query", "-o", "tsv", f"SELECT sum(key{i}) FROM live"],
                                 capture_output=True).returncode:
                assert time.monotonic() - start < 60
                time.sleep(0.02)
            delays.append(time.monotonic() - start)
    print(f"a new key is visible after: {statistics.median(delays):.2f} s, "
          f"at worst {max(delays):.2f} s")


def measure_query(log):
    def ask(table):
        lines = run("snuba-query", "-o", "jsonl", QUERY.format(table)).splitlines()
        return [(r["route"], r["count(*)"], round(r["avg(ms)"], 6)) for r in map(json.loads, lines)]

    for _ in range(COPIES - 1):
        run("snuba-consume", "--table", "t", log)
    clickhouse("INSERT INTO declared_local SELECT time, data.route::String, data.status.:Int64, "
               "data.ms.:Float64 FROM scuba_rows_t_local")
    await_merges()
    assert ask("t") == ask("declared")
    compare(f"filtered group-by over {ROWS * COPIES:,} rows", timed(lambda: ask("t"), 9),
            timed(lambda: ask("declared"), 9), "declared columns")


with tempfile.TemporaryDirectory() as home:
    build = os.path.abspath(os.environ["SNUBA_BUILD"])
    os.environ.update(PATH=f"{build}:{os.environ['PATH']}", SNUBA_HOME=home, CLICKHOUSE_HOST="",
                      SNUBA_CONFIG="/dev/null", SNUBA_CLUSTERS="", SNUBA_CATALOG="")
    Path(home, "catalog").mkdir()
    Path(home, "catalog", "declared.yaml").write_text(DECLARED)
    with open(f"{home}/log.jsonl", "w") as out:
        subprocess.run([Path(__file__).parent.parent / "helper" / "request-log.py", str(ROWS)],
                       stdout=out, check=True)
        os.fsync(out)  # or the first insert's own sync would wait for it
    try:
        run("snuba-query", "SHOW TABLES")
        engine = dict(word.split("=", 1) for word in shlex.split(run("snuba-engine", "env"))
                      if "=" in word)
        pid = run("snuba-engine", "status").split("pid: ")[1].split()[0]
        measure_load(out.name)
        measure_delay()
        measure_query(out.name)
    finally:
        run("snuba-engine", "stop")
