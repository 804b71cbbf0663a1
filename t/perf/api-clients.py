#!/usr/bin/env python3
"""Load an snuba-api on loopback with many clients at once: polite, slow and broken ones.

Prints what the polite ones got and how long they waited.  Exits 1 if one got no proper answer.
"""

import argparse
import asyncio
import collections
import json
import random
import socket
import struct
import sys
import time
from urllib.parse import urlsplit

WIDE = "event_id, timestamp, message, platform, group_id"


class Load:
    def __init__(self, args):
        self.port = urlsplit(args.api).port
        self.where = args.where
        self.end = time.monotonic() + args.seconds
        self.waits = collections.defaultdict(list)

    def request(self, dice, large=False):
        """A cached query, a fresh one, a long list, a large result or a bad query."""
        n = dice.randrange(10**6)
        ids = ",".join(str(n + i) for i in range(2000))
        shapes = [
            (40, "count() AS n BY platform", ""),
            (40, "count() AS n", f"AND group_id != {n}"),
            (4, "count() AS n", f"AND group_id IN tuple({ids})"),
            (4, WIDE, f"AND group_id != {n} LIMIT 10000"),
            (12, "no_such_column", ""),
        ]
        _, select, more = shapes[3] if large else dice.choices(shapes, [s[0] for s in shapes])[0]
        query = f"MATCH (events) SELECT {select} WHERE {self.where} {more}"
        body = json.dumps({"query": query, "referrer": f"r{n % 5}"})
        encoding = dice.choice(["identity", "identity" if large else "zstd"])
        head = f"POST /events/snql HTTP/1.1\r\nHost: localhost\r\nAccept-Encoding: {encoding}"
        return f"{head}\r\nContent-Length: {len(body)}\r\n\r\n{body}".encode()

    async def polite(self, dice, reader, writer):
        while time.monotonic() < self.end:
            started = time.monotonic()
            try:
                writer.write(self.request(dice))
                head = (await reader.readuntil(b"\r\n\r\n")).lower()
                await reader.readexactly(int(head.split(b"content-length:")[1].split()[0]))
            except (OSError, asyncio.IncompleteReadError):
                self.waits["none"].append(time.monotonic() - started)
                return
            self.waits[head.split()[1].decode()].append(time.monotonic() - started)

    async def dribbles(self, dice, reader, writer):
        for byte in self.request(dice):
            writer.write(bytes([byte]))
            await asyncio.sleep(0.2)
            if time.monotonic() > self.end:
                return

    async def never_reads(self, dice, reader, writer):
        writer.transport.pause_reading()
        writer.write(self.request(dice, large=True) * 4)
        await asyncio.sleep(self.end - time.monotonic())

    async def hangs_up(self, dice, reader, writer):
        request = self.request(dice)
        writer.write(dice.choice([request, request[: len(request) // 2], dice.randbytes(200)]))
        await asyncio.sleep(dice.random())
        if not writer.is_closing():
            reset = struct.pack("ii", 1, 0)
            writer.get_extra_info("socket").setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, reset)

    async def client(self, seed):
        dice = random.Random(seed)
        manner = ([self.dribbles, self.never_reads, self.hangs_up] + 7 * [self.polite])[seed % 10]
        while time.monotonic() < self.end:
            reader, writer = await asyncio.open_connection("127.0.0.1", self.port)
            await manner(dice, reader, writer)
            writer.transport.abort()


async def run_midway(args):
    await asyncio.sleep(args.seconds / 2)
    await (await asyncio.create_subprocess_shell(args.midway)).wait()


async def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("api", help="its URL")
    parser.add_argument("where", help="conditions that select some events")
    parser.add_argument("--clients", type=int, default=500)
    parser.add_argument("--seconds", type=float, default=30)
    parser.add_argument("--midway", default=":", metavar="COMMAND", help="run at half time")
    args = parser.parse_args()
    load = Load(args)
    await asyncio.gather(run_midway(args), *map(load.client, range(args.clients)))
    for status, waits in sorted(load.waits.items()):
        waits.sort()
        print(f"status {status}: {len(waits)} replies, median {waits[len(waits) // 2]:.3f} s,"
              f" longest {waits[-1]:.3f} s")
    return 0 if load.waits and set(load.waits) <= {"200", "400", "429", "500"} else 1


sys.exit(asyncio.run(main()))
