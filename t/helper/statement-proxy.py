#!/usr/bin/env python3
"""Run a command with a proxy between it and the ClickHouse on 127.0.0.1:$CLICKHOUSE_HTTP_PORT.

The exit status is the command's, or 137 if it was killed.
"""
import argparse
import http.client
import http.server
import os
import subprocess
import sys
import threading
import time


class Proxy(http.server.BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    writes = 0
    claims = set()

    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        if args.replace:
            body = body.replace(*map(str.encode, args.replace))
        del self.headers["Content-Length"]
        server = http.client.HTTPConnection("127.0.0.1", os.environ["CLICKHOUSE_HTTP_PORT"])
        server.request("POST", self.path, body, dict(self.headers))
        reply = server.getresponse()
        answer = reply.read()
        if reply.status == 200 and not body.startswith(b"SELECT") and self.after_write(body):
            return
        self.send_response(reply.status)
        for name, value in reply.getheaders():
            if name.startswith("X-ClickHouse"):
                self.send_header(name, value)
        self.send_header("Content-Length", len(answer))
        self.end_headers()
        self.wfile.write(answer)

    def after_write(self, body):
        if b"snuba-c:lock:" in body:  # its renewals come by the clock, so they are not counted
            claim = body.rpartition(b",")[0]
            if claim in Proxy.claims:
                return False
            Proxy.claims.add(claim)
        Proxy.writes += 1
        if args.log:
            print(body.split(b"\n")[0].decode(errors="replace"), file=args.log, flush=True)
        while Proxy.writes == args.hold_after and not os.path.exists("release"):
            open("held", "w").close()
            time.sleep(0.05)
        if Proxy.writes == args.kill_after:
            child.kill()
            self.close_connection = True
        return self.close_connection

    def log_message(self, *_):
        pass


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--kill-after", type=int, metavar="N",
                    help="kill the command once its Nth write is done, before it hears of that")
parser.add_argument("--hold-after", type=int, metavar="N",
                    help="then make the file 'held', and answer when there is a file 'release'")
parser.add_argument("--log", type=argparse.FileType("w"), help="list the writes here")
parser.add_argument("--replace", nargs=2, metavar=("OLD", "NEW"), help="in every statement")
parser.add_argument("command", nargs=argparse.REMAINDER)
args = parser.parse_args()

proxy = http.server.ThreadingHTTPServer(("127.0.0.1", 0), Proxy)
child = subprocess.Popen(args.command,
                         env=dict(os.environ, CLICKHOUSE_HTTP_PORT=str(proxy.server_port)))
threading.Thread(target=proxy.serve_forever, daemon=True).start()
status = child.wait()
sys.exit(128 - status if status < 0 else status)
