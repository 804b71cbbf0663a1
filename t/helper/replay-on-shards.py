#!/usr/bin/env python3
"""Run the conformance replayer with its rows spread over the shards of a cluster.

Usage: replay-on-shards.py FOLDER-OF-REPLAY.PY URL,URL... ARGUMENTS-OF-REPLAY.PY...
"""
import re
import sys

sys.path.insert(0, sys.argv.pop(1))
shards = sys.argv.pop(1).split(",")
replay = __import__("replay")
run_on_one = replay.Database.run


def run_on_all(database, sql):
    if sql.startswith("INSERT"):
        sql = re.sub(r"_local(\w*` FORMAT)", r"_dist\1 ", sql, count=1)
        sql = sql.replace(" FORMAT ", " SETTINGS distributed_foreground_insert = 1 FORMAT", 1)
        return run_on_one(database, sql)
    answers = ""
    for database.url in shards:
        answers += run_on_one(database, sql)
    return answers


replay.Database.run = run_on_all
sys.exit(replay.main())
