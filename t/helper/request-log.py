#!/usr/bin/env python3
"""Print a web service's log, of 30 keys a line: request-log.py ROWS [FIRST_SECOND [SECONDS]]."""

import random
import sys

rows = int(sys.argv[1])
first = int(sys.argv[2]) if len(sys.argv) > 2 else 1767225600
seconds = int(sys.argv[3]) if len(sys.argv) > 3 else 86400
draw = random.Random(first)
pick, below = draw.choice, draw.randrange

AGENTS = [
    f"Mozilla/5.0 ({system}) AppleWebKit/537.36 Chrome/{version}.0.0.0 Safari/537.36"
    for system in ("X11; Linux x86_64", "Windows NT 10.0; Win64; x64", "Linux; Android 14")
    for version in range(120, 132)
]
ROUTES = [f"/api/{noun}/{verb}" for noun in ("users", "orders", "items", "carts", "search")
          for verb in ("list", "show", "edit", "count")]
STATUSES = [200] * 16 + [201, 204, 301, 304, 400, 404, 500, 503]

for i in range(rows):
    status, host, user = pick(STATUSES), below(40), int(draw.paretovariate(0.4)) % 100000
    print(
        f'{{"ts":{(first * rows + i * seconds) * 1000 // rows},'
        f'"level":"{"error" if status >= 500 else "info"}","service":"shop-{host % 5}",'
        f'"host":"web-{host}","region":"region-{host % 4}","env":"production",'
        f'"version":"2.{host % 3}.0","pid":{1000 + host},"thread":{below(16)},'
        f'"request_id":"{draw.getrandbits(64):016x}","method":"{pick(("GET", "GET", "POST"))}",'
        f'"route":"{pick(ROUTES)}","protocol":"HTTP/{pick(("1.1", "2"))}","status":{status},'
        f'"ms":{draw.expovariate(0.02):.2f},"db_ms":{below(40)},"db_calls":{below(6)},'
        f'"bytes_in":{below(2000)},"bytes_out":{int(draw.expovariate(0.0002))},'
        f'"cached":{pick(("true", "false"))},"retries":{int(status >= 500)},'
        f'"user":{{"id":{user},"plan":"{("free", "team", "business")[user % 3]}"}},'
        f'"client":{{"ip":"10.{user % 7}.{user // 256 % 256}.{user % 256}",'
        f'"country":"{("US", "DE", "IN", "BR", "JP")[user % 5]}",'
        f'"agent":"{AGENTS[user % len(AGENTS)]}"}},"tls":"TLSv1.3",'
        f'"referer":"https://shop.example{pick(ROUTES)}","queue_ms":{below(5)},'
        f'"msg":"request {"failed" if status >= 500 else "completed"}"}}'
    )
