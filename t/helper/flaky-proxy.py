#!/usr/bin/env python3
"""Stand between the tools and a ClickHouse on loopback, and mistreat inserts of messages.

Usage: flaky-proxy.py PORT DIRECTORY [SEED]

It writes its own port to DIRECTORY/port, and obeys the words in DIRECTORY/mode:
  down       hang up on every request
  drop=P     pass an insert on, then with probability P hang up instead of replying
  hold       keep inserts waiting, for as long as the word is there
Each insert that it drops or holds adds a line to DIRECTORY/log.
"""

import http.client
import http.server
import random
import sys
import time
from pathlib import Path

PORT, DIRECTORY = int(sys.argv[1]), Path(sys.argv[2])
DICE = random.Random(sys.argv[3] if len(sys.argv) > 3 else 1)
OWN_HEADERS = {"connection", "content-length", "expect", "keep-alive", "transfer-encoding"}


def mode():
    return dict(word.partition("=")[::2] for word in (DIRECTORY / "mode").read_text().split())


def log(word):
    with open(DIRECTORY / "log", "a") as out:
        print(word, file=out)


def passed_on(headers):
    return {name: value for name, value in headers if name.lower() not in OWN_HEADERS}


class Handler(http.server.BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self):
        size = int(self.headers.get("Content-Length", 0))
        body = self.rfile.read(size)
        is_insert = "query=INSERT" in self.path and "snuba_state" not in self.path
        if "down" in mode() or len(body) < size:
            raise ConnectionError
        if is_insert and "hold" in mode():
            log("held")
            while "hold" in mode():
                time.sleep(0.05)
        server = http.client.HTTPConnection("127.0.0.1", PORT)
        server.request(self.command, self.path, body, passed_on(self.headers.items()))
        reply = server.getresponse()
        body = reply.read()
        server.close()
        if is_insert and DICE.random() < float(mode().get("drop", 0)):
            log("dropped")
            raise ConnectionError
        self.send_response_only(reply.status)
        for name, value in passed_on(reply.getheaders()).items():
            self.send_header(name, value)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def handle(self):
        try:
            super().handle()
        except (OSError, http.client.HTTPException):
            pass  # the client sees its connection close


with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler) as proxy:
    (DIRECTORY / "port").write_text(str(proxy.server_port))
    proxy.serve_forever()
