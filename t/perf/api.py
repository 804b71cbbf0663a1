#!/usr/bin/env python3
"""Time snuba-api and snuba-query, beside upstream's API and bare ClickHouse, in one run.

usage: SNUBA_BUILD=DIR [SNUBA_TEST_UPSTREAM=COMMAND] t/perf/api.py [rate|overhead|crowd|export]...

It needs wrk, and for upstream redis-server.  Everything runs on loopback, in a temporary home.
"""

import contextlib
import http.client
import json
import os
import re
import socket
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

HERE = Path(__file__).resolve().parent
SECONDS = 10
WHERE = ("project_id = {} AND timestamp >= toDateTime('2037-06-07T00:00:00')"
         " AND timestamp < toDateTime('2037-07-07T00:00:00')")
SMALL = "MATCH (events) SELECT count() AS n BY platform WHERE " + WHERE.format(1)
LARGE = ("MATCH (events) SELECT event_id, timestamp, message, platform, group_id,"
         " divide(group_id, 7) AS x WHERE ")

# Project 1 is small, 2 fills the API's largest result, and 3 is for exports.
SEED = """INSERT INTO errors_local
    (project_id, timestamp, event_id, group_id, platform, message, retention_days)
    SELECT multiIf(number < 1000, 1, number < 11000, 2, 3), toDateTime('2037-06-07') + number,
        generateUUIDv4(number), number % 1000, ['go', 'python', 'java'][number % 3 + 1],
        concat('ValueError: invalid literal for int() with base 10: ', hex(number)), 90
    FROM numbers(511000)"""

# Upstream's client logs in with Basic authentication, which the engine leaves out by default.
ENGINE_CONFIG = """<clickhouse>
    <http_handlers replace="replace"><defaults/></http_handlers>
</clickhouse>"""

WRK_SCRIPT = """n = os.time() * 1000
request = function()
    n = n + {step}
    return wrk.format("POST", "/events/snql", {{["Content-Type"] = "application/json"}},
        ([==[{body}]==]):gsub("@", string.format("%d", n)), nil)
end"""


def output(*command):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as s:
        return s.getsockname()[1]


def body(query, **more):
    tenant = {"referrer": "perf", "organization_id": 1}
    return json.dumps({"query": query, "tenant_ids": tenant, **more})


class Client:
    def __init__(self, port, path="/events/snql", headers=None):
        self.connection = http.client.HTTPConnection("127.0.0.1", port)
        self.path = path
        self.headers = headers or {"Content-Type": "application/json"}

    def post(self, text):
        self.connection.request("POST", self.path, text.encode(), self.headers)
        response = self.connection.getresponse()
        data = response.read()
        assert response.status == 200, data[:500]
        return data


def clickhouse():
    env = os.environ
    return Client(int(env["CLICKHOUSE_HTTP_PORT"]), "/?database=" + env["CLICKHOUSE_DATABASE"],
                  {"X-ClickHouse-User": env["CLICKHOUSE_USER"],
                   "X-ClickHouse-Key": env["CLICKHOUSE_PASSWORD"]})


@contextlib.contextmanager
def server(command, env=None):
    """Run a command in which {} stands for its port; yield it and the port once it listens."""
    port = free_port()
    process = subprocess.Popen([word.format(port) for word in command], env=env,
                               stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    try:
        while True:
            assert process.poll() is None, f"{command[0]} did not start"
            with socket.socket() as s:
                if not s.connect_ex(("127.0.0.1", port)):
                    break
            time.sleep(0.05)
        yield process, port
    finally:
        process.terminate()
        process.wait()


def ours(env=None):
    return server(["snuba-api", "--no-auth", "--listen", "127.0.0.1:{}"], env)


@contextlib.contextmanager
def upstream():
    with server(["redis-server", "--bind", "127.0.0.1", "--port", "{}", "--save", ""]) as (_, port):
        env = {**os.environ, "REDIS_HOST": "127.0.0.1", "REDIS_PORT": str(port),
               "LOG_LEVEL": "warning", "SNUBA_API_WORKERS": str(os.cpu_count())}
        with server([env["SNUBA_TEST_UPSTREAM"], "api", "--bind", "127.0.0.1:{}"], env) as api:
            yield api


def cpu_seconds(pid):
    """Of a process and its descendants."""
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    children = output("sh", "-c", f"pgrep -P {pid} || true").split()
    return (int(fields[11]) + int(fields[12])) / 100 + sum(map(cpu_seconds, children))


def memory(pid, field):
    return int(re.search(field + r":\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[1]) / 1024


def hammer(process, port, cached):
    """Requests a second, and the server's own CPU microseconds for each."""
    script = Path(os.environ["SNUBA_HOME"], "wrk.lua")
    script.write_text(WRK_SCRIPT.format(step=int(not cached),
                                        body=body(SMALL + " AND group_id != @")))
    Client(port).post(body(SMALL))
    command = ["wrk", "-t1", "-c16", "-s", str(script), f"http://127.0.0.1:{port}"]
    output(*command, "-d2")
    before = cpu_seconds(process.pid)
    report = output(*command, f"-d{SECONDS}")
    assert "Non-2xx" not in report, report
    count = int(re.search(r"(\d+) requests in", report)[1])
    return count / SECONDS, (cpu_seconds(process.pid) - before) / count * 1e6


def rate():
    with ours() as api:
        mine = [hammer(*api, cached) for cached in (False, True)]
    theirs = [None, None]
    if os.environ.get("SNUBA_TEST_UPSTREAM"):
        with upstream() as api:
            theirs = [hammer(*api, cached) for cached in (False, True)]
    for name, a, b in zip(("uncached", "cached"), mine, theirs):
        versus = f"{b[0]:.0f}/s, {b[1]:.0f} us; {a[0] / b[0]:.1f} times" if b else "skipped"
        print(f"{name}: {a[0]:.0f} requests/s, {a[1]:.0f} us of CPU each; upstream {versus}")


def overhead():
    """The two take turns, with SQL that is new each time, so that no cache answers."""
    one = "MATCH (events) SELECT count() AS n WHERE " + WHERE.format(1) + " AND group_id != {}"
    many = LARGE + WHERE.format(2) + " AND group_id != {} LIMIT 10000"
    with ours() as (_, port):
        api, direct = Client(port), clickhouse()
        direct.path += "&optimize_use_implicit_projections=0"  # which we send too
        for name, query, rounds in ("1 row", one, 1000), ("10,000 rows", many, 200):
            sql = json.loads(api.post(body(query.format(7777777), dry_run=True)))["sql"]
            times = {api: [], direct: []}
            for n in range(10000, 10000 + rounds):
                for client, text in ((api, body(query.format(n))),
                                     (direct, sql.replace("7777777", str(n + rounds))
                                      + " FORMAT JSONCompact")):
                    started = time.perf_counter()
                    client.post(text)
                    times[client].append(time.perf_counter() - started)
            a, b = (statistics.median(times[client]) * 1000 for client in (api, direct))
            calm = [statistics.quantiles(times[client], n=10)[0] for client in (api, direct)]
            print(f"{name}: {a:.2f} ms, against {b:.2f} ms straight to ClickHouse:"
                  f" {a / b - 1:+.0%} (the fastest tenth: {calm[0] / calm[1] - 1:+.0%})")


def crowd():
    """500 clients, with the engine killed at half time; the API starts another."""
    env = {name: value for name, value in os.environ.items() if "CLICKHOUSE" not in name}
    engine = re.search(r"pid: (\d+)", output("snuba-engine", "status"))[1]
    with ours(env) as (process, port):
        print(f"idle: {memory(process.pid, 'VmRSS'):.0f} MB", flush=True)
        subprocess.run([HERE / "api-clients.py", f"http://127.0.0.1:{port}", WHERE.format(2),
                        "--midway", f"kill -9 {engine}"], check=True)
        print(f"peak under 500 clients: {memory(process.pid, 'VmHWM'):.0f} MB")
    use_engine()


def export():
    for form in "table", "csv", "tsv", "json", "jsonl":
        process = subprocess.Popen(["snuba-query", "-o", form, LARGE + WHERE.format(3)],
                                   stdout=subprocess.DEVNULL)
        _, process.returncode, usage = os.wait4(process.pid, 0)
        assert not process.returncode
        print(f"500,000 rows as {form}: {usage.ru_utime + usage.ru_stime:.2f} s of CPU,"
              f" {usage.ru_maxrss / 1024:.0f} MB")


def use_engine():
    settings = output("sh", "-c", 'eval "$(snuba-engine env 2>/dev/null)" && env')
    os.environ.update(re.findall(r"^(CLICKHOUSE_\w+)=(.*)", settings, re.MULTILINE))


def main(home):
    for name in [name for name in os.environ if re.match("CLICKHOUSE_|REDIS_|SNUBA_CL", name)]:
        del os.environ[name]
    build = os.path.abspath(os.environ.get("SNUBA_BUILD", "."))
    os.environ.update(SNUBA_HOME=home, SNUBA_CONFIG="/dev/null",
                      PATH=build + os.pathsep + os.environ["PATH"])
    Path(home, "engine.d").mkdir()
    Path(home, "engine.d", "basic.xml").write_text(ENGINE_CONFIG)
    try:
        use_engine()
        output("snuba-migrate", "up")
        clickhouse().post(SEED)
        parts = {part.__name__: part for part in (rate, overhead, export, crowd)}
        for name in sys.argv[1:] or parts:
            parts[name]()
    finally:
        output("snuba-engine", "stop")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as directory:
        main(directory)
