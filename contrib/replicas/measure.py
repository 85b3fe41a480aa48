#!/usr/bin/env python3
"""Measures writes through one replica, and how soon another shows them. It adds posts, so use a scratch log.

TAGWEAVE_API_KEY=... contrib/replicas/measure.py WRITER:PORT READER:PORT
"""

import itertools
import json
import os
import statistics
import sys
import time
from datetime import UTC, datetime
from http.client import HTTPConnection
from typing import Any

SECONDS = 5
NUMBERS = itertools.count()


def call(replica: HTTPConnection, path: str, body: str | None = None) -> Any:
    key = {"Authorization": f"Bearer {os.environ['TAGWEAVE_API_KEY']}"}
    replica.request("GET" if body is None else "POST", path, body and body.encode(), key)
    reply = replica.getresponse()
    if reply.status != 200:
        sys.exit(f"{path}: {reply.status} {reply.read().decode()}")
    return json.load(reply)


def posts(count: int) -> str:
    now = datetime.now(UTC).isoformat()
    text = "A heron and two wrens by the marsh at first light, number {} of the season #Birds #Bay{}"
    numbers = itertools.islice(NUMBERS, count)
    return json.dumps(
        [{"id": f"{now}-{n}", "user": f"u{n % 5000}", "time": now, "text": text.format(n, n % 300)} for n in numbers]
    )


def spread(seconds: list[float]) -> str:
    cuts = statistics.quantiles(seconds, n=100, method="inclusive")
    return f"{1000 * cuts[49]:.1f} / {1000 * cuts[98]:.1f}"


def main(writer: HTTPConnection, reader: HTTPConnection) -> None:
    print("| Posts in a request | Posts a second of writing | Write, ms (median / 99th) | Lag, ms (median / 99th) |")
    print("|---|---|---|---|")
    for size in (1, 100, 1000):
        writes: list[float] = []
        lags: list[float] = []
        until = time.monotonic() + SECONDS
        while time.monotonic() < until:
            body, began = posts(size), time.monotonic()
            position = call(writer, "/v1/events", body)["position"]
            written = time.monotonic()
            call(reader, f"/v1/status?after={position}")
            writes.append(written - began)
            lags.append(time.monotonic() - written)
        print(f"| {size:,} | {size * len(writes) / sum(writes):,.0f} | {spread(writes)} | {spread(lags)} |")


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    main(HTTPConnection(sys.argv[1]), HTTPConnection(sys.argv[2]))
