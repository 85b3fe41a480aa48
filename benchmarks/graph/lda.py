"""LDA beside tomotopy: CPU time on one thread to the same held-out perplexity."""

import argparse
import gzip
import json
import re
import time
from collections import Counter, defaultdict
from pathlib import Path

import numpy as np
import tomotopy  # type: ignore[import-untyped]
from scipy.sparse import csr_matrix  # type: ignore[import-untyped]

from ours import Array, counted, measure

# As in the product.
TOPICS, ALPHA, BETA = 24, 0.1, 0.01

DOCUMENT_TOKENS, STOP_WORDS, FEWEST_WRITERS, SEEDS = 1_000, 100, 5, 3
ITERATIONS = (50, 200, 500)
PASSES = (4, 8, 12, 16, 24, 32, 48)
WORD = re.compile(r"(?<![@\w])#?[^\W\d]{3,}")


def read_documents(path: Path) -> list[list[str]]:
    """Each author's first words, less the commonest and the rarest."""
    written: dict[str, list[str]] = defaultdict(list)
    with gzip.open(path) as lines:
        for post in map(json.loads, lines):
            if len(written[post["user"]]) < DOCUMENT_TOKENS:
                written[post["user"]] += WORD.findall(re.sub(r"http\S+", "", post["text"]).lower())
    writers = Counter(word for words in written.values() for word in dict.fromkeys(words))
    kept = {word for word, count in writers.most_common()[STOP_WORDS:] if count >= FEWEST_WRITERS}
    documents = ([word for word in words if word in kept] for words in written.values())
    return [document for document in documents if len(document) > 1]


def bags(documents: list[list[str]], ids: dict[str, int]) -> Array:
    pairs = [(n, ids[word]) for n, words in enumerate(documents) for word in words if word in ids]
    return counted(*np.transpose(pairs))


def perplexity(topics: Array, seen: Array, unseen: Array) -> float:
    """Infers each held-out document's topics from half its words, and predicts the other half."""
    terms = np.ascontiguousarray((topics / topics.sum(axis=1, keepdims=True)).T)
    shares = np.full((max(seen[-1, 0], unseen[-1, 0]) + 1, TOPICS), 1 / TOPICS)

    def chances(bag: Array) -> Array:
        return np.asarray(np.einsum("ij,ij->i", shares[bag[:, 0]], terms[bag[:, 1]]))

    for _ in range(30):
        ratios = (seen[:, 2] / chances(seen), (seen[:, 0], seen[:, 1]))
        shares = ALPHA + shares * (csr_matrix(ratios, (len(shares), len(terms))) @ terms)
        shares /= shares.sum(axis=1, keepdims=True)
    return float(np.exp(-np.average(np.log(chances(unseen)), weights=unseen[:, 2])))


def compare(path: Path) -> None:
    documents = read_documents(path)
    held_out, training = documents[::10], [d for n, d in enumerate(documents) if n % 10]
    ids = {word: n for n, word in enumerate(sorted({w for words in training for w in words}))}
    halves = [bags([words[half::2] for words in held_out], ids) for half in (0, 1)]
    corpus = bags(training, ids)
    theirs, ours = (
        np.zeros((SEEDS, len(ITERATIONS), 2)),
        np.zeros((SEEDS, len(PASSES), 2)),
    )
    for seed in range(SEEDS):
        model = tomotopy.LDAModel(k=TOPICS, alpha=ALPHA, eta=BETA, seed=seed)
        model.optim_interval = 0
        for words in training:
            model.add_doc(words)
        model.train(0, workers=1)
        order, seconds = np.argsort([ids[word] for word in model.used_vocabs]), 0.0
        for n, iterations in enumerate(ITERATIONS):
            start = time.process_time()
            model.train(iterations - model.global_step, workers=1)
            seconds += time.process_time() - start
            topics = np.array([model.get_topic_word_dist(k) for k in range(TOPICS)])[:, order]
            theirs[seed, n] = seconds, perplexity(topics, *halves)
        for n, passes in enumerate(PASSES):
            run = measure([seed, "lda", TOPICS, passes], [corpus])
            topics = run.result.view("<f4").reshape(TOPICS, -1)
            ours[seed, n] = run.cpu_seconds, perplexity(topics, *halves)
    print(f"{path.parent.name}: {len(training):,} documents, {corpus[:, 2].sum():,} tokens")
    report(theirs.mean(axis=0), ours.mean(axis=0))


def report(theirs: Array, ours: Array) -> None:
    for iterations, (seconds, target) in zip(ITERATIONS, theirs, strict=True):
        line = f"  tomotopy ({tomotopy.isa}), {iterations} iterations: {target:.0f} in {seconds:.2f} s;"
        reached = np.flatnonzero(ours[:, 1] <= target)
        if len(reached):
            own, score = ours[reached[0]]
            line += f" ours, {PASSES[reached[0]]} passes: {score:.0f} in {own:.3f} s"
            print(f"{line}, {seconds / own:.1f} times as fast")
        else:
            print(f"{line} ours does not reach it (best {ours[:, 1].min():.0f})")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("posts", nargs="+", type=Path, help="gzipped JSON Lines of posts")
    for posts in parser.parse_args().posts:
        compare(posts)
