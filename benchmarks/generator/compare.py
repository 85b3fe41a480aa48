"""Times `tagweave generate` beside CTranslate2 int8, one post at a time. It needs Linux.

Both engines run as child processes and take turns every few posts, so that whatever else the
machine is doing slows them alike. Times include tokenizing and exclude start-up.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import models

# Posts in an engine's turn: enough that it runs with warm processor caches, as it would alone.
TURN = 10
AVX2_ONLY = {
    "TAGWEAVE_SIMD": "avx2",
    "CT2_FORCE_CPU_ISA": "AVX2",
    "ONEDNN_MAX_CPU_ISA": "AVX2",
    "MKL_ENABLE_INSTRUCTIONS": "AVX2",
}


class Engine:
    """A child process that answers a line of JSON with a line of JSON."""

    def __init__(self, command: list[str], environment: dict[str, str]) -> None:
        started = time.perf_counter()
        self.process = subprocess.Popen(
            command,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
            env=environment,
        )
        self.ask("The first answer shows that the model is loaded")
        self.start_up = time.perf_counter() - started
        self.cpu_before = self.cpu_seconds()
        self.seconds: list[float] = []
        self.tags: list[set[str]] = []

    def ask(self, text: str) -> set[str]:
        assert self.process.stdin and self.process.stdout
        print(json.dumps({"text": text}), file=self.process.stdin, flush=True)
        line = self.process.stdout.readline()
        if not line:
            sys.exit(f"{self.process.args!r} ended without an answer")
        return {tag.casefold() for tag in json.loads(line)["tags"]}

    def time(self, posts: list[str]) -> None:
        for post in posts:
            started = time.perf_counter()
            self.tags.append(self.ask(post))
            self.seconds.append(time.perf_counter() - started)

    def cpu_seconds(self) -> float:
        fields = (
            Path(f"/proc/{self.process.pid}/stat").read_text().rsplit(")")[-1].split()
        )
        return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")

    def finish(self) -> dict[str, float]:
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        figures = {
            "CPU ms/post": 1000
            * (self.cpu_seconds() - self.cpu_before)
            / len(self.seconds),
            "mean ms": 1000 * statistics.mean(self.seconds),
            "median ms": 1000 * statistics.median(self.seconds),
            "start-up ms": 1000 * self.start_up,
            "peak MB": int(status.split("VmHWM:")[1].split()[0]) * 1024 / 1e6,
        }
        self.process.communicate()
        return figures


def row(label: str, cells: list[str]) -> None:
    print(f"{label:<26}" + "".join(f"{cell:>13}" for cell in cells), flush=True)


def compare(arguments: argparse.Namespace, work: Path) -> None:
    # Split as bytes: a string is also split at U+2028, which JSON allows inside a text.
    lines = arguments.posts.read_bytes().splitlines()[: arguments.limit]
    posts = [
        record.get("text", record.get("post")) for record in map(json.loads, lines)
    ]
    checkpoint = arguments.model or work / "mt5-shape"
    if not arguments.model and not checkpoint.exists():
        models.write_mt5_shape(checkpoint)
    converted = work / f"{checkpoint.resolve().name}.ct2"
    if not converted.exists():
        models.convert(checkpoint, converted)
    environment = {**os.environ, "HF_ASSETS_CACHE": str(work)}
    environment |= AVX2_ONLY if arguments.avx2 else {}
    generate = [arguments.binary, "generate", "--generator", str(checkpoint)]
    peer = [sys.executable, str(Path(__file__).with_name("peer.py"))]

    # Leaves the quantised weights in the cache, as converting does for the peer.
    subprocess.run(generate, input="", env=environment, check=True)
    reference = None
    if arguments.agreement:
        reference = Engine([*generate, "--precision", "f32"], environment)
        reference.time(posts)
        reference.finish()
    for threads in arguments.threads:
        commands = {
            "tagweave": [*generate, "--threads", threads],
            "CTranslate2": [*peer, str(checkpoint), str(converted), threads],
        }
        engines = {
            name: Engine(command, environment) for name, command in commands.items()
        }
        for start in range(0, len(posts), TURN):
            for engine in engines.values():
                engine.time(posts[start : start + TURN])
        ours, theirs = figures = [engine.finish() for engine in engines.values()]
        row(
            f"{len(posts)} posts, threads: {threads}",
            [*ours, "tags as f32" if reference else ""],
        )
        for (name, engine), measured in zip(engines.items(), figures, strict=True):
            cells = [f"{value:.1f}" for value in measured.values()]
            if reference:
                cells.append(str(sum(map(set.__eq__, engine.tags, reference.tags))))
            row(name, cells)
        row("ratio", [f"{theirs[key] / ours[key]:.2f}" for key in ours])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", help="the tagweave command")
    parser.add_argument(
        "posts", type=Path, help='JSON Lines with a "text" or a "post" in each'
    )
    parser.add_argument(
        "--model", type=Path, help="a folder (default: mT5-small's shape, random)"
    )
    parser.add_argument("--limit", type=int, default=200, help="how many posts to time")
    parser.add_argument("--threads", nargs="+", default=["1", "2"])
    parser.add_argument("--avx2", action="store_true", help="hold both engines to AVX2")
    parser.add_argument(
        "--agreement", action="store_true", help="count tag sets equal to f32's"
    )
    parser.add_argument(
        "--work", type=Path, help="a folder that keeps the models between runs"
    )
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        compare(arguments, arguments.work or Path(temporary))


if __name__ == "__main__":
    main()
