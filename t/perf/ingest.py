#!/usr/bin/env python3
"""Measure "snuba-consume --emit batches" beside cJSON's bare parse of the same messages.

usage: SNUBA_BUILD=DIR t/perf/ingest.py [STORAGE...]

Both read the same file of about 200 MB, and each figure is the least CPU time of several runs,
start and reading included.  Messages come from the workload generator in SNUBA_SHARED or ../shared
where it has them, and are otherwise the samples of t/ingest with new ids, numbers and names.
The exit status is 1 if a storage misses its target.
"""

import itertools
import os
import random
import re
import subprocess
import sys
import tempfile
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ["SNUBA_BUILD"]).resolve()
WORKLOAD = Path(os.environ.get("SNUBA_SHARED", SOURCE.parent / "shared"), "ingest/workload.py")
NOW = 1798761600
BYTES, DISTINCT_BYTES, RUNS, MOST_MEGABYTES = 200_000_000, 25_000_000, 5, 100

TARGETS = {"errors": 4, "transactions": 4}  # times as fast as cJSON; for the rest, 3
KINDS = {
    "errors": "errors",
    "transactions": "transactions",
    "outcomes_raw": "outcomes",
    "metrics_raw": "metrics",
    "generic_metrics_counters_raw": "generic-metrics",
    "replays": "replays",
}
# A file cannot carry the header that their streams filter on, so they are read without the filter.
UNFILTERED = """
{kind: stream, name: groupedmessages, processor: GroupedMessageProcessor}
---
{kind: stream, name: groupassignees, processor: GroupAssigneeProcessor}
"""


def write_varied(file, samples):
    dice = random.Random(1)
    changes = [
        (r'"[0-9a-f]{32}"', lambda _: f'"{dice.getrandbits(128):032x}"'),
        (r'(?<=_id":)\d{1,5}\b', lambda _: str(int(dice.paretovariate(0.5)) % 100000)),
        (r"(?<=179876)1\d\d\d", lambda _: str(dice.randrange(1000, 1600))),
        (r"(?<=\d\.)\d{6}\b", lambda _: str(dice.randrange(100000, 1000000) | 1)),
        ("cart", lambda _: dice.choice(["cart", "login", "search", "account", "checkout"])),
    ]
    for message in itertools.cycle(samples):
        for pattern, change in changes:
            message = re.sub(pattern, change, message)
        file.write(message)
        if file.tell() >= DISTINCT_BYTES:
            return


def write_generated(file, kind):
    count = {"errors": 2300, "transactions": 2300, "outcomes": 150000}.get(kind, 30000)
    subprocess.run([WORKLOAD, kind, f"--count={count}", f"--now={NOW}"], stdout=file, check=True)


def write_messages(path, storage, samples):
    """None is held here, since a child's peak of memory starts at its parent's."""
    part = path.with_suffix(".part")
    with part.open("w") as file:
        if storage in KINDS and WORKLOAD.exists():
            write_generated(file, KINDS[storage])
        else:
            write_varied(file, samples)
    with path.open("w") as file:
        copies = round(BYTES / part.stat().st_size)
        subprocess.run(["cat"] + [part] * copies, stdout=file, check=True)


def cost(command, path):
    """CPU seconds, and the most megabytes held."""
    with path.open() as messages:
        child = subprocess.Popen(command, stdin=messages, stdout=subprocess.DEVNULL)
        _, status, usage = os.wait4(child.pid, 0)
    if status:
        sys.exit(f"{command[0]} failed")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024 / 1e6


def measure(storage, path):
    ours = [BUILD / "snuba-consume", "--storage", storage, "--emit", "batches"]
    runs = [(cost(ours, path), cost([BUILD / "t/perf/cjson-parse"], path)) for _ in range(RUNS)]
    seconds, bare = (min(run[side][0] for run in runs) for side in (0, 1))
    megabytes, size = max(run[0][1] for run in runs), path.stat().st_size / 1e6
    target = TARGETS.get(storage, 3)
    met = bare >= target * seconds and megabytes < MOST_MEGABYTES
    print(f"{storage:<30}{size / seconds:>6.0f}{size / bare:>7.0f}{bare / seconds:>7.2f}"
          f"{target:>7}{megabytes:>8.0f}{'' if met else '  missed'}", flush=True)
    return met


def main():
    samples = {}
    for line in (SOURCE / "t/ingest/samples.txt").open():
        storage, message = line.split("\t")
        if storage not in ("eap_items", "every_type") and "end_merge" not in message:
            samples.setdefault(storage, []).append(message)
    subprocess.run(["make", "-s", "-C", BUILD, "snuba-consume", "t/perf/cjson-parse"], check=True)
    print(f"{'storage':<30}{'MB/s':>6}{'cJSON':>7}{'ratio':>7}{'target':>7}{'MB held':>8}")
    met = True
    with tempfile.TemporaryDirectory() as scratch:
        catalog, path = Path(scratch, "unfiltered.yaml"), Path(scratch, "messages")
        catalog.write_text(UNFILTERED)
        os.environ.update(SNUBA_NOW=str(NOW), SNUBA_HOME=scratch, SNUBA_CATALOG=str(catalog))
        for storage in sys.argv[1:] or samples:
            write_messages(path, storage, samples[storage])
            met &= measure(storage, path)
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main())
