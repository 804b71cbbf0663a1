#!/usr/bin/env python3
"""Run the planner cases in the files named; with --update, rewrite what they expect.

Blank lines part the cases.  One is comments, a command, a query, "----" and the expected text:

    plan pass=NAME [OPTION...]   the clauses as that pass leaves them, or "unchanged"
    sql [OPTION...]              the SQL, less the quotes around plain names
    refuse [OPTION...]           the message and the hint

In a query, $DAY(column) is a range of one day, and $WHERE all that events and discover require.
In what is expected, that range is $DAY(column) again.
"""

import re
import shlex
import subprocess
import sys

SINCE, UNTIL = "2027-01-01T00:00:00", "2027-01-02T00:00:00"
RANGE = rf"\1 >= toDateTime('{SINCE}') AND \1 < toDateTime('{UNTIL}')"
PRINTED = rf"([\w.]+) >= toDateTime\('{SINCE}'[^)]*\) AND \1 < toDateTime\('{UNTIL}'[^)]*\)"


def changes(explained, name):
    parts = re.findall(rf"^== {name}\n((?:[-+] .*\n)*)", explained, re.M)
    lines = [line[2:] for part in parts for line in part.splitlines() if line[0] == "+"]
    return "\n".join(lines) if parts else "unchanged"


def answer(command, query):
    verb, *options = shlex.split(command)
    name = options.pop(0).removeprefix("pass=") if verb == "plan" else None
    query = query.replace("$WHERE", "WHERE project_id = 1 AND $DAY(timestamp)")
    done = subprocess.run(
        ["snql-plan", "-o", "explain" if name else "sql", *options],
        input=re.sub(r"\$DAY\(([\w.]+)\)", RANGE, query),
        capture_output=True,
        text=True,
    )
    if done.returncode != (verb == "refuse"):
        return f"status {done.returncode}: {done.stdout}{done.stderr}".strip()
    if verb == "refuse":
        said = [line for line in done.stderr.splitlines() if not line.startswith(" ")]
        return re.sub(r"^snql-plan: <stdin>:(\d+:\d+:)? ", "", "\n".join(said))
    text = changes(done.stdout, name) if name else re.sub(r"`(\w+)`", r"\1", done.stdout.strip())
    return re.sub(PRINTED, r"$DAY(\1)", text)


def run(path, update):
    with open(path, encoding="utf-8") as file:
        cases = file.read().strip().split("\n\n")
    failures = 0
    for i, case in enumerate(cases):
        given, _, expected = case.partition("\n----")
        command, *query = [line for line in given.splitlines() if not line.startswith("#")]
        got = answer(command, "\n".join(query))
        cases[i] = f"{given}\n----\n{got}"
        if got != expected.strip("\n") and not update:
            failures += 1
            print(f"{path}:\n{case}\n---- but got\n{got}\n")
    if update:
        with open(path, "w", encoding="utf-8") as file:
            file.write("\n\n".join(cases) + "\n")
    return failures


if __name__ == "__main__":
    paths = [arg for arg in sys.argv[1:] if arg != "--update"]
    sys.exit(1 if sum(run(path, "--update" in sys.argv) for path in paths) else 0)
