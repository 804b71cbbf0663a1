"""Type at snuba-query's prompt.

The argument is the conditions that select the seeded events, or --tables for the table "nginx".
"""

import contextlib
import json
import os
import pty
import select
import subprocess
import sys
import termios
import time


class Terminal:
    def __init__(self):
        self.pid, self.fd = pty.fork()
        if not self.pid:
            os.execvpe("snuba-query", ["snuba-query"], {**os.environ, "TERM": "xterm"})
        termios.tcsetwinsize(self.fd, (24, 200))
        self.seen = b""

    def expect(self, text):
        """Wait for the text, and return all before it."""
        while text.encode() not in self.seen:
            assert select.select([self.fd], [], [], 30)[0], f"no {text!r} in {self.seen!r}"
            self.seen += os.read(self.fd, 4096)
        before, _, self.seen = self.seen.partition(text.encode())
        return before

    def edits(self):
        return not termios.tcgetattr(self.fd)[3] & termios.ICANON

    def send(self, keys):
        os.write(self.fd, keys.encode())

    def type(self, keys, prompt="snuba> "):
        self.expect(prompt)
        while not self.edits():
            time.sleep(0.01)
        self.send(keys)

    def leave(self, keys):
        self.type(keys)
        with contextlib.suppress(OSError):  # a terminal ends in EIO
            self.expect("\0")
        assert os.waitpid(self.pid, 0)[1] == 0, self.seen.decode()


t = Terminal()
t.type("\\csv\n")
if sys.argv[1] == "--tables":
    t.type("MATCH (ngi\t) SELECT max(body_b\t);\n")
    t.expect("1500")
    row = json.dumps({"size": 777, "siz\x9b2J": 1, "sizé": 2})  # the others would need quotes
    subprocess.run(["snuba-consume", "--table", "sizes"], input=row, text=True, check=True)
    t.type("MATCH (sizes) SELECT si\t;\n")
    t.expect("777")
    t.type("DROP TABLE sizes;\n")
    t.leave("\x04")
    sys.exit()

t.type("MATCH (note\t) sele\t sec\t WHERE id = 3;\n")
assert b"\x1b[2J" not in t.expect("\\x1b[2J")
t.expect("(1 row in ")

t.type("MATCH (outc\t\t")
t.expect("outcomes_raw")
t.type("\x03")
t.type("MATCH (nowhere) SELECT x;\n")
t.expect('"nowhere"')

t.type("MATCH (slow) SELECT count();\n")
t.expect("\n")
while t.edits():
    time.sleep(0.01)
t.send("\x03")
t.expect("the query was cancelled")

t.type("MATCH (events) SELECT uniqExact(group_id) * 111 AS n BY platf\t\n")
t.type(f"WHERE {sys.argv[1]} AND message != 'é'\n", "...> ")
t.type("\n", "...> ")
t.expect("python,1110")
t.leave("\x04")

t = Terminal()
t.type("\x1b[A\n")
t.type("\n", "...> ")
t.expect("1110")
t.leave("quit\n")
