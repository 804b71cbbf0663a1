#!/usr/bin/env python3
"""Serve the ClickHouse inside an unpacked chdb wheel over HTTP, one statement at a time.

Releases before 26 cannot listen by themselves, so the embedded engine cannot host them.
Usage: wheel-server.py WHEEL-FOLDER DATA-FOLDER PORT
"""
import http.server
import os
import re
import sys
import threading
import urllib.parse

wheel, data, port = sys.argv[1:]
data = os.path.abspath(data)
os.chdir(os.path.join(wheel, "chdb"))
sys.path.insert(0, ".")
sys.setdlopenflags(os.RTLD_GLOBAL | os.RTLD_LAZY)
session = __import__("_chdb").connect(data)
turn = threading.Lock()

# These concern HTTP, or could not be taken back within the one session.
NOT_SETTINGS = {"query", "query_id", "database", "default_format", "wait_end_of_query", "readonly",
                "user", "password"}


def run(sql, output="TabSeparated"):
    return session.query(sql, output).bytes()


def quoted(text):
    return "'%s'" % text.replace("\\", "\\\\").replace("'", "\\'")


def statement(parameters, body):
    if "query" not in parameters or not body:
        return parameters.get("query") or body.decode()
    with open(os.path.join(data, "rows"), "wb") as rows:
        rows.write(body)
    return re.sub(r"\b(SETTINGS|FORMAT)\b", "FROM INFILE %s \\1" % quoted(rows.name),
                  parameters["query"], count=1)


def answer(parameters, body):
    settings = {name: value for name, value in parameters.items() if name not in NOT_SETTINGS}
    sql = statement(parameters, body)
    named = re.search(r"\bFORMAT (\w+)\s*$", sql)
    run("USE " + parameters.get("database", "default"))
    try:
        for name, value in settings.items():
            run("SET %s = %s" % (name, quoted(value)))
        return run(sql, named[1] if named else parameters.get("default_format", "TabSeparated"))
    finally:
        if settings:
            run("SET " + ", ".join("%s = DEFAULT" % name for name in settings))


class Handler(http.server.BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self):
        parameters = dict(urllib.parse.parse_qsl(urllib.parse.urlsplit(self.path).query))
        if "X-ClickHouse-Database" in self.headers:
            parameters["database"] = self.headers["X-ClickHouse-Database"]
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        try:
            with turn:
                text = answer(parameters, body)
            self.send_response(200)
        except RuntimeError as error:
            text = str(error).encode()
            self.send_response(500)
            self.send_header("X-ClickHouse-Exception-Code", re.search(r"\d+|$", str(error))[0])
        self.send_header("X-ClickHouse-Summary", "{}")
        self.send_header("X-ClickHouse-Query-Id", "0")
        self.send_header("Content-Length", len(text))
        self.end_headers()
        self.wfile.write(text)

    def log_message(self, *_):
        pass


http.server.ThreadingHTTPServer(("127.0.0.1", int(port)), Handler).serve_forever()
