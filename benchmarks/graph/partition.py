"""Leiden beside igraph's `community_leiden` and leiden-rs, on one thread, by CPU time."""

import argparse
import csv
import random
import subprocess
import tempfile
import time
from collections import defaultdict
from pathlib import Path

import igraph  # type: ignore[import-untyped]
import numpy as np

from ours import BUILT, Array, counted, measure
from planted import Planted

SEEDS = 5
# igraph's default, and ours for the stable partition.
ITERATIONS = 2
LEIDEN_RS = BUILT / "leiden-rs-peer"


def leiden_rs(edges: Array, seed: int) -> tuple[float, list[int]]:
    with tempfile.NamedTemporaryFile("w") as file:
        file.writelines(f"{a} {b} 1\n" for a, b in edges.tolist())
        file.flush()
        output = subprocess.check_output([LEIDEN_RS, file.name, str(seed)], text=True)
    seconds, *groups = output.split()
    return float(seconds), [int(group) for group in groups]


def compare(name: str, links: Array) -> None:
    edges = counted(links[:, :2].min(axis=1), links[:, :2].max(axis=1))[:, :2]
    graph = igraph.Graph(edges=edges.tolist())
    weighted = np.column_stack([edges, np.ones(len(edges), "<f4").view("<u4")])
    results: dict[str, list[tuple[float, float]]] = defaultdict(list)
    for seed in range(SEEDS):
        random.seed(seed)
        start = time.process_time()
        groups = graph.community_leiden("modularity", n_iterations=ITERATIONS)
        results["igraph"].append((time.process_time() - start, graph.modularity(groups)))
        run = measure([seed, "leiden", graph.vcount(), ITERATIONS], [weighted])
        results["ours"].append((run.cpu_seconds, graph.modularity(run.result.tolist())))
        if LEIDEN_RS.exists():
            seconds, groups = leiden_rs(edges, seed)
            results["leiden-rs"].append((seconds, graph.modularity(groups)))
    print(f"{name}: {graph.vcount():,} nodes, {graph.ecount():,} edges")
    peer = np.median(results["igraph"], axis=0)[0]
    for method, runs in results.items():
        times, modularities = np.transpose(runs)
        print(
            f"  {method:10} {np.median(times):.4f} s, {peer / np.median(times):.1f} times igraph's"
            f" speed, modularity {modularities.mean():.4f} ± {modularities.std(ddof=1):.4f}"
        )


def read_follows(path: Path) -> Array:
    with path.open() as file:
        names = [(row["follower"], row["followee"]) for row in csv.DictReader(file)]
    return np.unique(names, return_inverse=True)[1].reshape(-1, 2)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("follows", nargs="*", type=Path, help="CSV files of follower,followee")
    parser.add_argument("--users", type=int, default=100_000, help="of the simulated graphs")
    arguments = parser.parse_args()
    for path in arguments.follows:
        compare(path.parent.name, read_follows(path))
    for outside in (0.3, 0.6):
        links = Planted(arguments.users).links(10 * arguments.users, outside)
        compare(f"simulated, {outside:.0%} of edges at large", links)


if __name__ == "__main__":
    main()
