#!/usr/bin/env python3
"""Check the tools against a model, on random events and replacements: replace-model.py SEED STEPS

With --print, only write such messages.  Otherwise ClickHouse is the one that CLICKHOUSE_* name.
"""
import datetime
import json
import os
import random
import subprocess
import sys
import time
import urllib.request

PROJECTS = (1, 2)
TAGS = ("environment", "sentry:release", "colour", "it's")
BASE = int(time.time()) // 86400 * 86400 - 12 * 86400
QUERY = """MATCH (events)
    SELECT event_id, group_id, tags.key, tags.value, environment, release, group_first_seen
    WHERE project_id IN tuple(%s) AND timestamp >= toDateTime('2000-01-01T00:00:00')
    AND timestamp < toDateTime('2100-01-01T00:00:00')"""


def iso(seconds, fraction=".000000Z"):
    moment = datetime.datetime.fromtimestamp(seconds, datetime.timezone.utc)
    return moment.strftime("%Y-%m-%dT%H:%M:%S") + fraction


class Model:
    """The live events, and the messages that make and change them."""

    def __init__(self, dice):
        self.dice = dice
        self.events = []
        self.serial = 0

    def group(self, project):
        return project * 100 + self.dice.randrange(8)

    def moment(self):
        return BASE + self.dice.randrange(10 * 86400)

    def insert(self):
        dice, project = self.dice, self.dice.choice(PROJECTS)
        self.serial += 1
        # Only the last two tags may occur twice, since the others also fill columns.
        keys = dice.sample(TAGS, dice.randrange(5)) + dice.sample(TAGS[2:], dice.randrange(2))
        event = {
            "id": "%032x" % self.serial, "project": project, "group": self.group(project),
            "hash": "%032x" % dice.randrange(4), "time": self.moment(), "received": self.moment(),
            "tags": [[key, "v%d" % dice.randrange(9)] for key in keys], "first_seen": BASE,
        }
        self.events.append(event)
        return [2, "insert", {
            "event_id": event["id"], "project_id": project, "group_id": event["group"],
            "primary_hash": event["hash"], "datetime": iso(event["time"]), "platform": "c",
            "message": "m", "retention_days": 90, "group_first_seen": iso(BASE),
            "data": {"received": event["received"], "tags": event["tags"]},
        }, {}]

    def by_group(self, kind, body, mine):
        dice, project = self.dice, body["project_id"]
        cutoff = dice.choice([self.moment(), BASE + 11 * 86400, BASE + 11 * 86400])
        body["datetime"] = iso(cutoff)
        mine = [e for e in mine if e["received"] <= cutoff]
        if kind == "end_delete_tag":
            body["tag"] = dice.choice(TAGS)
            return mine
        groups = [self.group(project) for _ in range(dice.randint(1, 2))]
        if kind == "end_unmerge":
            groups = groups[:1]
            body["previous_group_id"] = groups[0]
            body["hashes"] = ["%032x" % n for n in dice.sample(range(4), 2)]
            mine = [e for e in mine if e["hash"] in body["hashes"]]
        else:
            body["group_ids" if kind == "end_delete_groups" else "previous_group_ids"] = groups
        return [e for e in mine if e["group"] in groups and e["time"] <= cutoff + 86400]

    def by_event(self, kind, body, mine):
        dice = self.dice
        body["event_ids"] = ["%032x" % dice.randint(1, self.serial) for _ in range(4)]
        if dice.random() < 0.3:
            start, end = sorted((self.moment(), self.moment()))
            body.update(from_timestamp=iso(start), to_timestamp=iso(end, "+00:00"))
            mine = [e for e in mine if start <= e["time"] <= end]
        if kind == "tombstone_events" and dice.random() < 0.3:
            body["old_primary_hash"] = "%032x" % dice.randrange(4)
            mine = [e for e in mine if e["hash"] == body["old_primary_hash"]]
        return [e for e in mine if e["id"] in body["event_ids"]]

    def replace(self):
        dice, project = self.dice, self.dice.choice(PROJECTS)
        kind = dice.choice(["end_merge"] * 4 + ["end_unmerge", "end_delete_groups",
                           "end_delete_tag", "tombstone_events", "replace_group"])
        body = {"project_id": project}
        select = self.by_group if kind.startswith("end_") else self.by_event
        chosen = select(kind, body, [e for e in self.events if e["project"] == project])
        first_seen = self.moment() if kind == "end_merge" and dice.random() < 0.5 else None
        if first_seen:
            body["new_group_first_seen"] = iso(first_seen)
        if kind in ("end_merge", "end_unmerge", "replace_group"):
            body["new_group_id"] = self.group(project)
        for event in chosen:
            if "new_group_id" in body:
                event["group"] = body["new_group_id"]
                event["first_seen"] = first_seen or event["first_seen"]
            elif "tag" in body:
                event["tags"] = [tag for tag in event["tags"] if tag[0] != body["tag"]]
            else:
                self.events.remove(event)
        return [2, kind, body]

    def messages(self, count, inserts):
        return [json.dumps(self.insert() if self.dice.random() < inserts else self.replace())
                for _ in range(count)]

    def rows(self, projects):
        return sorted([e["id"], e["group"], sorted(e["tags"]), dict(e["tags"]).get(TAGS[0]),
                       dict(e["tags"]).get(TAGS[1]),
                       iso(e["first_seen"], "+00:00")]
                      for e in self.events if e["project"] in projects)


def clickhouse(sql):
    env = os.environ
    url = "http://127.0.0.1:%s/?database=snuba" % env["CLICKHOUSE_HTTP_PORT"]
    login = {"X-ClickHouse-User": "writer", "X-ClickHouse-Key": env["CLICKHOUSE_PASSWORD"]}
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    opener.open(urllib.request.Request(url, sql.encode(), login)).read()


def check(model, when):
    for projects in ((1,), (2,), PROJECTS):
        query = QUERY % ", ".join(map(str, projects))
        lines = subprocess.check_output(["snuba-query", "-o", "jsonl", query]).splitlines()
        got = [list(json.loads(line).values()) for line in lines]
        got = sorted([r[0], r[1], sorted(map(list, zip(r[2], r[3]))), *r[4:]] for r in got)
        want = model.rows(projects)
        if got != want:
            sys.exit("%s: %d rows for %d\nmissing: %s\nextra: %s" % (
                when, len(got), len(want), [r for r in want if r not in got],
                [r for r in got if r not in want]))


def feed(dice, command, lines, fate):
    with open("step.jsonl", "w") as file:
        print(*lines, sep="\n", file=file)
    if fate == "kill":
        with subprocess.Popen([*command, "step.jsonl"]) as process:
            time.sleep(dice.random() * 0.25)
            process.kill()
    for _ in range(2 if fate == "repeat" else 1):
        subprocess.check_call([*command, "step.jsonl"])


def step(model, dice, name):
    consume = ["snuba-consume", "--storage", "errors"]
    how = dice.choice(["load", "mixed", "one", "one", "one", "many", "resumed"])
    fate = dice.choice(["once", "kill", "repeat"])
    if how == "load":
        feed(dice, consume, model.messages(20, 1), "once")
    elif how == "mixed":
        feed(dice, consume, model.messages(12, 0.7), "once")
    elif how == "one":
        feed(dice, ["snuba-replace"], model.messages(1, 0), fate)
    elif how == "many":
        feed(dice, ["snuba-replace"], model.messages(8, 0), "once")
    else:
        feed(dice, [*consume, "--resume", name], model.messages(6, 0), fate)
    check(model, "%s (%s, %s)" % (name, how, fate))
    if dice.random() < 0.3:
        clickhouse("SYSTEM START MERGES errors_local")
        if dice.random() < 0.5:
            clickhouse("OPTIMIZE TABLE errors_local FINAL")
        else:
            subprocess.check_call(["snuba-trim", "--quiet"])
        clickhouse("SYSTEM STOP MERGES errors_local")
        check(model, name + ", merged")


def main(seed, steps, only_print=None):
    dice = random.Random(seed)
    model = Model(dice)
    if only_print:
        print(*model.messages(10 * int(steps), 1), *model.messages(int(steps), 0), sep="\n")
        return
    clickhouse("SYSTEM STOP MERGES errors_local")
    feed(dice, ["snuba-consume", "--storage", "errors"], model.messages(80, 1), "once")
    for number in range(int(steps)):
        step(model, dice, "seed%s-step%d" % (seed, number))
    clickhouse("SYSTEM START MERGES errors_local")


main(*sys.argv[1:])
