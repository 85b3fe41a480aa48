"""Time `recommend` of implicit's ALS, one user at a time, with one thread and with two.

Usage: peer.py USES ASKED CALLS SECONDS

USES holds a user and a tag for each use of a tag, and ASKED the users to ask about, all as
little-endian 32-bit numbers. It prints the matrix's shape and every call's seconds as JSON.
"""

import json
import sys
import time

import numpy as np
from implicit.cpu.als import AlternatingLeastSquares  # type: ignore[import-untyped]
from scipy.sparse import csr_matrix  # type: ignore[import-untyped, unused-ignore]
from threadpoolctl import threadpool_limits  # type: ignore[import-untyped]

FACTORS, TAGS, THREADS = 64, 10, (1, 2)


def main(uses_file: str, asked_file: str, calls: int, seconds: float) -> None:
    users, tags = np.fromfile(uses_file, "<u4").reshape(-1, 2).astype(np.int32).T
    asked = np.fromfile(asked_file, "<u4")
    shape = (int(max(users.max(), asked.max())) + 1, int(tags.max()) + 1)
    counts = csr_matrix((np.ones(len(users), np.float32), (users, tags)), shape=shape)

    # A list costs the same however well the factors fit.
    with threadpool_limits(1, "blas"):
        model = AlternatingLeastSquares(factors=FACTORS, iterations=1, random_state=0)
        model.fit(counts, show_progress=False)

    def lists(threads: int) -> list[float]:
        model.num_threads = threads
        times: list[float] = []
        deadline = time.perf_counter() + seconds
        with threadpool_limits(threads):
            for user in np.resize(asked, calls).tolist():
                own = counts[user]
                began = time.perf_counter()
                found, _ = model.recommend(user, own, N=TAGS, filter_already_liked_items=True)
                times.append(time.perf_counter() - began)
                if len(found) != TAGS:
                    sys.exit(f"user {user} got {len(found)} tags")
                if time.perf_counter() > deadline:
                    break
        return times

    runs = [{"threads": threads, "seconds": lists(threads)} for threads in THREADS]
    json.dump({"users": shape[0], "tags": shape[1], "runs": runs}, sys.stdout)


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["--check"]:
            pass
        case [uses, users_asked, most_calls, most_seconds]:
            main(uses, users_asked, int(most_calls), float(most_seconds))
        case _:
            sys.exit(__doc__)
