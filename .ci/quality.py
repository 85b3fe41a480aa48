"""Run the judge on a corpus, and fail if a score has fallen behind the published methods'.

Usage: quality.py TAGWEAVE JUDGE CORPUS_FOLDER
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

Scores = dict[str, dict[str, float]]

# The share of the peer's score that passes. The community method is held to its own kind, the rest to the best.
LEARNED_FLOOR = 1.0
COMMUNITY_FLOOR = 0.8


def judge(command: list[str], *flags: str) -> Scores:
    with tempfile.TemporaryDirectory() as scratch:
        out = Path(scratch, "scores.json")
        subprocess.run([*command, *flags, "--json", out], check=True)
        scores: Scores = json.loads(out.read_text())
        return scores


def main(tagweave: str, judge_script: str, corpus: str) -> int:
    command = [sys.executable, judge_script, tagweave, corpus]
    peers: dict[str, Scores] = json.loads(Path(corpus, "peers.json").read_text())
    checks = [
        (f"{task} {metric}", score, LEARNED_FLOOR * max(peer[metric] for peer in peers[task].values()))
        for task, metrics in judge(command).items()
        for metric, score in metrics.items()
    ]
    community = judge(command, "--tasks", "discover", "--method", "community")["discover"]["recall@30"]
    floor = COMMUNITY_FLOOR * peers["discover"]["community frequency"]["recall@30"]
    checks.append(("community recall@30", community, floor))
    failed = [f"{name} is {score:.4f}, under {least:.4f}" for name, score, least in checks if score < least]
    print(*failed, f"{len(checks) - len(failed)} passed, {len(failed)} failed", sep="\n")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]) if len(sys.argv) == 4 else __doc__)
