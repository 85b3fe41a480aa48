#!/usr/bin/env python3
"""Runs a server on loopback under steady, simulated reads, writes and rebuilds, and then stops it.

It fails on a 5xx that is not stated overload, on a lost post or a deleted one that comes back, and on memory that does
not level off. It reads memory from /proc, so it needs Linux.
"""

import argparse
import json
import os
import random
import re
import secrets
import socket
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import UTC, datetime
from http.client import HTTPConnection
from pathlib import Path

USERS = 500
GROUPS = 10
POSTS_PER_WRITE = 20
# The run lasts this many retention periods.
PERIODS = 10
# How far the memory of the last quarter may be above that of the second. The first is left to fill up.
# Rebuilds move the median by a tenth or so, and without retention it more than doubles.
MOST_GROWTH = 1.3


class Soak:
    """The load, and what the server has promised so far."""

    def __init__(self, binary: str, folder: Path, retain: int) -> None:
        self.binary, self.folder, self.retain = binary, folder, retain
        self.key = secrets.token_hex(20)
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.port: int = probe.getsockname()[1]
        self.lock = threading.Lock()
        self.counts: Counter[str] = Counter()
        self.kept: dict[str, float] = {}
        self.deleted: set[str] = set()
        self.verified: set[str] = set()

    def call(self, kind: str, path: str, body: object = None) -> bytes | None:
        """The reply, or None for stated overload. Anything else ends the soak."""
        with closing(HTTPConnection("127.0.0.1", self.port, timeout=120)) as connection:
            method, data = ("GET", None) if body is None else ("POST", json.dumps(body).encode())
            connection.request(method, path, data, {"Authorization": f"Bearer {self.key}"})
            reply = connection.getresponse()
            content = reply.read()
        overloaded = reply.status == 503 and b'"overloaded"' in content and reply.getheader("Retry-After") is not None
        if reply.status != 200 and not overloaded:
            raise RuntimeError(f"{path}: {reply.status} {content[:200]!r}")
        with self.lock:
            self.counts["overloaded" if overloaded else kind] += 1
        return None if overloaded else content

    def is_ready(self) -> bool:
        try:
            return self.call("probes", "/ready") is not None
        except (ConnectionError, RuntimeError):
            return False

    def read(self) -> None:
        user = random.randrange(USERS)
        requests: list[tuple[str, object]] = [
            (f"/v1/users/u{user}/recommendations", None),
            ("/v1/suggestions", {"user": f"u{user}", "text": words(user)}),
            (f"/v1/completions?prefix=g&user=u{user}", None),
            (f"/v1/tags/{tag(user)}/related", None),
            (f"/v1/users/u{user}", None),
            ("/v1/trends", None),
            ("/v1/trends/forecast", None),
            ("/metrics", None),
        ]
        self.call("reads", *random.choice(requests))

    def write(self) -> None:
        now = time.time()
        stamp = datetime.fromtimestamp(now, UTC).isoformat()
        authors = {secrets.token_hex(8): random.randrange(USERS) for _ in range(POSTS_PER_WRITE)}
        events = [
            {"id": post, "user": f"u{user}", "time": stamp, "text": f"{words(user)} #{tag(user)} #{tag(user)}"}
            for post, user in authors.items()
        ]
        user = random.randrange(USERS)
        events.append({"type": random.choice(["follow", "unfollow"]), "user": f"u{user}", "target": f"u{user % 50}"})
        with self.lock:
            doomed = [self.kept.popitem()[0]] if self.kept else []
        events += [{"type": "delete_post", "id": post} for post in doomed]
        if reply := self.call("writes", "/v1/events", events):
            if json.loads(reply)["accepted"] != len(events):
                raise RuntimeError(f"events were rejected: {reply!r}")
            with self.lock:
                self.kept.update(dict.fromkeys(authors, now))
                self.deleted.update(doomed)

    def rebuild(self) -> None:
        self.call("rebuilds", "/v1/rebuild", {})

    def audit(self) -> None:
        """Restores a backup, which must hold each acknowledged post that has been neither deleted nor retired."""
        with self.lock:
            kept, deleted = dict(self.kept), set(self.deleted)
        if not (backup := self.call("audits", "/v1/backup")):
            return
        horizon = time.time() - self.retain
        with tempfile.TemporaryDirectory(dir=self.folder) as copy:
            subprocess.run([self.binary, "restore", "--log-level=warn", "--data", copy, "-"], input=backup, check=True)
            lines = subprocess.check_output([self.binary, "export", "--data", copy]).splitlines()
        found = {event["id"] for event in map(json.loads, lines) if event["type"] == "post"}
        with self.lock:
            due = {post for post, sent in kept.items() if sent > horizon and post in self.kept}
            self.verified |= due
        if due - found or deleted & found:
            raise RuntimeError(f"{len(due - found)} posts were lost, and {len(deleted & found)} deleted ones came back")


def words(user: int) -> str:
    """Mostly the user's group's words, and one that nobody will write again."""
    usual = (f"word{user % GROUPS}x{random.randrange(200)}" for _ in range(20))
    return " ".join([*usual, f"once{secrets.token_hex(4)}"])


def tag(user: int) -> str:
    """A tag of the user's group. They go out of fashion, so that there are always new ones."""
    return f"g{user % GROUPS}t{int(time.time() / 5) - int(random.expovariate(0.1))}"


def megabytes(process: int) -> float:
    found = re.search(r"VmRSS:\s*(\d+)", Path(f"/proc/{process}/status").read_text())
    if not found:
        raise RuntimeError("the server has ended")
    return int(found[1]) / 1000


def keep_up(jobs: list[tuple[float, Callable[[], None]]], seconds: float) -> None:
    """Runs each job at its interval, never two of a kind at once, until the time is up or one fails."""
    stop = threading.Event()

    def repeat(interval: float, job: Callable[[], None]) -> None:
        try:
            due = time.monotonic() + interval
            while not stop.wait(max(0, due - time.monotonic())):
                job()
                due = max(due + interval, time.monotonic())
        finally:
            stop.set()

    with ThreadPoolExecutor(len(jobs)) as threads:
        try:
            running = [threads.submit(repeat, *job) for job in jobs]
            stop.wait(seconds)
        finally:
            stop.set()
        for thread in running:
            thread.result()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", help="the path to tagweave")
    parser.add_argument("--seconds", type=int, default=600, help="how long it runs (default: %(default)s)")
    parser.add_argument("--reads", type=float, default=20, help="reads a second (default: %(default)s)")
    parser.add_argument("--posts", type=float, default=100, help="posts a second (default: %(default)s)")
    parser.add_argument("--keep-all", action="store_true", help="serve without --retain, which must fail on memory")
    args = parser.parse_args()
    if args.seconds < 30 or args.reads <= 0 or args.posts <= 0:
        parser.error("it needs at least 30 seconds, and rates above zero")

    memory: list[float] = []
    with tempfile.TemporaryDirectory() as folder:
        soak = Soak(args.binary, Path(folder), args.seconds // PERIODS)
        flags = ["--data", f"{folder}/data", "--listen", f"127.0.0.1:{soak.port}", "--generator=none", "--log-level=warn"]
        flags += [] if args.keep_all else [f"--retain={soak.retain}s"]
        with subprocess.Popen([args.binary, "serve", *flags], env=os.environ | {"TAGWEAVE_API_KEY": soak.key}) as server:
            try:
                deadline = time.monotonic() + 60
                while not soak.is_ready():
                    if server.poll() is not None or time.monotonic() > deadline:
                        sys.exit("the server did not become ready")
                    time.sleep(0.1)
                jobs: list[tuple[float, Callable[[], None]]] = [
                    (1 / args.reads, soak.read),
                    (POSTS_PER_WRITE / args.posts, soak.write),
                    (soak.retain / 2, soak.rebuild),
                    (soak.retain * 0.4, soak.audit),
                    (0.25, lambda: memory.append(megabytes(server.pid))),
                ]
                keep_up(jobs, args.seconds)
                soak.audit()
            finally:
                server.terminate()

    quarter = len(memory) // 4
    levels = [statistics.median(memory[n * quarter : (n + 1) * quarter]) for n in range(4)]
    print(", ".join(f"{count} {kind}" for kind, count in sorted(soak.counts.items())))
    print(f"{len(soak.kept.keys() & soak.verified)} of {len(soak.kept)} posts verified, {len(soak.deleted)} deleted")
    print("median MB by quarter:", *(f"{level:.0f}" for level in levels), f"(peak {max(memory):.0f})")
    if server.returncode != 0:
        sys.exit(f"the server exited with {server.returncode}")
    if not soak.verified or not soak.counts["rebuilds"]:
        sys.exit("the run was too short to show anything")
    if levels[3] > MOST_GROWTH * levels[1]:
        sys.exit("memory did not level off")


if __name__ == "__main__":
    main()
