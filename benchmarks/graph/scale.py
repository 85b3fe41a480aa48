"""Time and memory of a whole analysis of a simulated network."""

import argparse
from collections.abc import Iterator

import numpy as np

from ours import Array, measure
from planted import Planted

PERIODS, TERMS_PER_POST, PLACES = 5, 8, 500


def activity(network: Planted, posts_per_user: int, follows_per_user: int) -> Iterator[Array]:
    users, random = network.users, network.random
    yield np.column_stack(
        [np.arange(users), random.integers(18, 80, users), network.zipf(PLACES, users)]
    )
    follows = network.links(follows_per_user * users, 0.3)
    # Follows begin in every period, so each period needs a following layer of its own.
    follows[:, 2] = np.maximum(0, random.integers(-PERIODS, PERIODS, len(follows)))
    yield follows
    posts = users * posts_per_user // PERIODS
    vocabulary = int(30 * (posts * PERIODS) ** 0.6)
    for _ in range(PERIODS):
        authors = network.actors(posts)
        yield network.links(posts // 5, 0.3)
        yield network.items(authors, 100, vocabulary // 10)
        yield network.items(np.repeat(authors, TERMS_PER_POST), 200, vocabulary)


def entropy(labels: Array) -> float:
    shares = np.unique(labels, return_counts=True)[1] / len(labels)
    return float(-shares @ np.log(shares))


def nmi(found: Array, planted: Array) -> float:
    """Normalised mutual information: 1 for the same partition, 0 for unrelated ones."""
    return 2 - 2 * entropy(planted << 32 | found) / (entropy(found) + entropy(planted))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("users", type=int)
    parser.add_argument("--posts", type=int, default=10, help="for each user")
    parser.add_argument("--follows", type=int, default=20, help="for each user")
    parser.add_argument("--threads", type=int, default=2)
    arguments = parser.parse_args()
    network = Planted(arguments.users)
    arrays = activity(network, arguments.posts, arguments.follows)
    run = measure([0, "analyse", PERIODS], arrays, arguments.threads)
    sizes = np.unique(run.result, return_counts=True)[1]
    print(
        f"{network.users:,} simulated users: {run.seconds:.1f} s, {run.cpu_seconds:.1f} CPU s,"
        f" {run.added_megabytes:.0f} MB beyond the input; {len(sizes)} communities"
        f" ({network.count} planted), the largest of {sizes.max():,},"
        f" NMI {nmi(run.result, network.community):.3f}"
    )


if __name__ == "__main__":
    main()
