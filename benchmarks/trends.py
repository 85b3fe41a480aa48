"""Time the trends and the forecast over HTTP, on a simulated day with many live tags.

Usage: trends.py TAGWEAVE [LIVE_TAGS]
"""

import http.client
import json
import os
import random
import socket
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

DAY, END, USERS, CALLS = 86_400, 1_750_000_000, 20_000, 300
KEY = "the-key-of-the-benchmark"


def posts(tags: int) -> Iterator[str]:
    """Every tag has at least three authors in the last day, so none can be passed over. Some have thousands."""
    chance = random.Random(0)
    for tag in range(tags):
        daily = 3 + 3_000 // (tag + 1)
        for day in range(8):
            for n in range(daily if day == 0 else chance.randint(0, daily)):
                moment = END - day * DAY - chance.randrange(DAY - 3_600)
                user = f"u{chance.randrange(USERS)}"
                stamp = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(moment))
                yield json.dumps({"id": f"{tag}-{day}-{n}", "user": user, "time": stamp, "text": f"#t{tag}"}) + "\n"


def get(connection: http.client.HTTPConnection, path: str) -> float:
    began = time.perf_counter()
    connection.request("GET", path, headers={"Authorization": f"Bearer {KEY}"})
    reply = connection.getresponse()
    body = reply.read()
    seconds = time.perf_counter() - began
    if reply.status != 200 or (path != "/ready" and len(json.loads(body)["tags"]) != 10):
        raise ConnectionError(f"{path}: {reply.status} {body[:200]!r}")
    return seconds


def connect(server: "subprocess.Popen[bytes]", port: int) -> http.client.HTTPConnection:
    while server.poll() is None:
        connection = http.client.HTTPConnection("127.0.0.1", port)
        try:
            get(connection, "/ready")
            return connection
        except ConnectionError:
            time.sleep(0.2)
    sys.exit("the server stopped")


def main(tagweave: str, tags: str = "10000") -> None:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    with tempfile.TemporaryDirectory() as scratch:
        events, data = Path(scratch, "posts.jsonl"), Path(scratch, "data")
        events.write_text("".join(posts(int(tags))))
        subprocess.run([tagweave, "import", "--data", data, events], check=True, stdout=sys.stderr)
        flags = ["--listen", f"127.0.0.1:{port}", "--clock", "events", "--generator", "none", "--log-level", "warn"]
        environment = os.environ | {"TAGWEAVE_API_KEY": KEY}
        with subprocess.Popen([tagweave, "serve", "--data", str(data), *flags], env=environment) as server:
            try:
                connection = connect(server, port)
                for path in ("/v1/trends", "/v1/trends?user=u1", "/v1/trends/forecast"):
                    median = statistics.median(get(connection, path) for _ in range(CALLS))
                    print(f"{path:22} {1000 * median:.2f} ms at the median")
            finally:
                server.terminate()


if __name__ == "__main__":
    main(*sys.argv[1:]) if 2 <= len(sys.argv) <= 3 else sys.exit(__doc__)
