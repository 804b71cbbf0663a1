#!/usr/bin/env python3
"""Write a storage's messages to the files NAME.1 to NAME.3, parted by "~next~message~".

Usage: messages.py SHARED/ingest STORAGE NAME.  Prints how many each file holds.
They are generated, or fresh copies of the valid public examples.  The examples themselves are in
the second file.
"""
import base64
import gzip
import hashlib
import json
import re
import sys
import time

COUNT = 300
KINDS = {"errors": "errors", "transactions": "transactions", "outcomes_raw": "outcomes",
         "metrics_raw": "metrics", "generic_metrics_counters_raw": "generic-metrics",
         "replays": "replays", "eap_items": "eap-items"}

shared, storage, name = sys.argv[1:]
sys.path.insert(0, shared)
workload = __import__("workload")
now = int(time.time())


def examples():
    with gzip.open(f"{shared}/cases/{storage}.jsonl.gz") as cases:
        return [case["message"].encode() if "message" in case
                else base64.b64decode(case["message_base64"])
                for case in map(json.loads, cases)
                if case["source"] == "example" and "invalid" not in case["expect"]]


def fresh_copy(example, n):
    """With ids of its own, and times in the last hour."""
    moment = now - 3600 + 7 * n
    text = re.sub(r"\b[0-9a-f]{32}\b", lambda old: hashlib.md5(f"{old[0]}{n}".encode()).hexdigest(),
                  example.decode())
    text = re.sub(r"\b1[5-7]\d{8}\b", str(moment), text)
    text = re.sub(r"20\d\d-\d\d-\d\dT\d\d:\d\d:\d\d", time.strftime("%FT%T", time.gmtime(moment)),
                  text)
    text = re.sub(r'"project_id": *\d+', f'"project_id":{n % 3 + 1}', text)
    return re.sub(r'"group_id": *\d+', f'"group_id":{n + 100}', text).encode()


def with_outcomes(item, n):
    field = workload.field
    return item + field(110, field(1, field(1, 12 + n % 3) + field(2, n + 1)) + field(2, n % 4))


def generated():
    made = workload.messages(KINDS[storage], COUNT, 1, now, projects=8)
    if storage == "eap_items":
        return [with_outcomes(item, n) for n, item in enumerate(made)]
    return [workload.line(message).encode() for message in made]


public = examples()
stream = generated() if storage in KINDS else [
    fresh_copy(public[n % len(public)], n) for n in range(COUNT)]
stream[COUNT // 2:COUNT // 2] = public
third = len(stream) // 3
for part in range(3):
    with open(f"{name}.{part + 1}", "wb") as out:
        out.write(b"~next~message~".join(stream[part * third:(part + 1) * third]))
print(third)
