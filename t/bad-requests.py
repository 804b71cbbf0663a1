#!/usr/bin/env python3
"""Send cut and garbled HTTP requests to the engine on 127.0.0.1:PORT: bad-requests.py PORT"""
import random
import socket
import struct
import sys

HEAD = b"POST /?query=SELECT+1 HTTP/1.1\r\nHost: x\r\nX-ClickHouse-User: reader\r\n"
WHOLE = [
    HEAD + b"Content-Length: 8\r\n\r\nSELECT 1",
    HEAD + b"Transfer-Encoding: chunked\r\n\r\n8\r\nSELECT 1\r\n0\r\n\r\n",
    HEAD + b"Content-Length: -1\r\n\r\n",
    HEAD + b"Content-Encoding: zstd\r\nContent-Length: 3\r\n\r\nabc",
    b"GET /%zz HTTP/9\r\n\r\n",
    b"\x16\x03\x01\x02\x00\x01\x00\x01\xfc\x03\x03",
]

dice = random.Random(1)
for turn in range(300):
    request = bytearray(dice.choice(WHOLE))
    for _ in range(dice.randrange(3)):
        request[dice.randrange(len(request))] = dice.randrange(256)
    with socket.create_connection(("127.0.0.1", int(sys.argv[1]))) as link:
        link.sendall(request[: dice.randrange(len(request) * 2)])
        if turn % 3 == 0:  # end with a reset
            link.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
