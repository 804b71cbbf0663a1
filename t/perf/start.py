#!/usr/bin/env python3
"""Measure the start of each tool, beside that of upstream's command for the same job.

usage: SNUBA_BUILD=DIR [SNUBA_TEST_UPSTREAM=COMMAND] t/perf/start.py [TOOL...]

Upstream runs "snuba COMMAND --help", which loads its datasets and that command's code, and does
nothing more.  Our --help would skip the catalog, so each tool does a whole small job instead, on
an engine that is running; snuba-api runs until it listens.  Times are medians.  The ratio is that
of the processes' own CPU, since the time that passes includes ClickHouse's work on the job.
"""

import contextlib
import os
import re
import socket
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from api import free_port, output, server, use_engine

SCOPE = "--since 1h --project 1"
JOBS = {
    "snql-parse": (f"{SCOPE} query", "entities"),
    "snql-plan": (f"{SCOPE} query", "entities"),
    "snuba-query": (f"{SCOPE} -f query", "entities"),
    "snuba-consume": ("--storage errors /dev/null", "rust-consumer"),
    "snuba-insert": ("/dev/null", "rust-consumer"),
    "snuba-replace": ("--storage errors /dev/null", "replacer"),
    "snuba-migrate": ("plan --offline", "migrations"),
    "snuba-subscribe": ("list", "subscriptions-scheduler-executor"),
    "snuba-trim": ("--dry-run", "cleanup"),
    "snuba-settings": ("list", "entities"),
    "snuba-engine": ("status", "health"),
    "snuba-doctor": ("clickhouse", "health"),
    "snuba-api": ("--listen 127.0.0.1:{}", "api"),
}


def listens(port):
    with socket.socket() as s:
        return not s.connect_ex(("127.0.0.1", port))


def run_once(command, env):
    """The milliseconds that pass, and those of CPU.  A command with {} is a server."""
    port, started = free_port(), time.perf_counter()
    process = subprocess.Popen([word.format(port) for word in command], env=env,
                               stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    ready = None
    if any("{}" in word for word in command):
        while not listens(port):
            assert process.poll() is None, f"{command[0]} did not start"
            time.sleep(0.0005)
        ready = time.perf_counter()
        process.terminate()
    _, status, usage = os.wait4(process.pid, 0)
    assert not status, f"{command} failed"
    return (((ready or time.perf_counter()) - started) * 1000,
            (usage.ru_utime + usage.ru_stime) * 1000)


def measure(command, runs, env=None):
    return [statistics.median(times) for times in zip(*(run_once(command, env)
                                                        for _ in range(runs)))]


@contextlib.contextmanager
def upstream():
    """Yield a function that measures one of its commands, or None."""
    program, known = os.environ.get("SNUBA_TEST_UPSTREAM"), {}
    if not program:
        print("upstream: skipped")
        yield None
        return
    with server(["redis-server", "--bind", "127.0.0.1", "--port", "{}", "--save", ""]) as (_, port):
        env = {**os.environ, "REDIS_HOST": "127.0.0.1", "REDIS_PORT": str(port)}
        run_once([program, "entities", "--help"], env)  # fills the caches

        def start_of(name):
            if name not in known:
                known[name] = measure([program, name, "--help"], 1, env)
            return known[name]
        yield start_of


def main(home):
    for name in [name for name in os.environ if re.match("CLICKHOUSE_|REDIS_|SNUBA_C", name)]:
        del os.environ[name]
    os.environ.update(PATH=f"{Path(os.environ['SNUBA_BUILD']).resolve()}:{os.environ['PATH']}",
                      SNUBA_HOME=home, SNUBA_CONFIG=os.devnull)
    os.chdir(home)
    Path("query").write_text("MATCH (events) SELECT count() BY platform WHERE tags[a] = 'b'")
    try:
        use_engine()
        output("snuba-migrate", "up")
        with upstream() as theirs:
            for tool in sys.argv[1:] or JOBS:
                arguments, counterpart = JOBS[tool]
                passed, cpu = measure([tool, *arguments.split()], 15)
                line = f"{tool:15} {passed:5.1f} ms, {cpu:4.1f} of CPU"
                if theirs:
                    their_passed, their_cpu = theirs(counterpart)
                    line += (f"; upstream {their_passed:.0f} ms, {their_cpu:.0f} of CPU:"
                             f" {their_cpu / cpu:4.0f} times (target 200)")
                print(line, flush=True)
    finally:
        output("snuba-engine", "stop")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as directory:
        main(directory)
