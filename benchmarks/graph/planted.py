"""A simulated network on integer ids, with planted communities and heavy tails."""

import numpy as np

from ours import Array, counted


class Planted:
    def __init__(self, users: int, seed: int = 0) -> None:
        self.users, self.random = users, np.random.default_rng(seed)
        self.count = max(2, round(users**0.5 / 2))
        # Ids say nothing about communities, so neither side gains from memory locality.
        self.community = self.skewed(self.count, users, 1.5)
        self.members = np.argsort(self.community, kind="stable")
        self.sizes = np.bincount(self.community, minlength=self.count)
        self.starts = np.cumsum(self.sizes) - self.sizes

    def skewed(self, below: int | Array, draws: int, power: float) -> Array:
        ranks: Array = (self.random.random(draws) ** power * below).astype(np.int64)
        return ranks

    def zipf(self, below: int, draws: int) -> Array:
        return ((below + 1) ** self.random.random(draws)).astype(np.int64) - 1

    def actors(self, draws: int) -> Array:
        """Users, of whom a few are drawn far more often than the rest."""
        return self.skewed(self.users, draws, 1.5)

    def links(self, draws: int, outside: float) -> Array:
        """(user, other user, count). The share `outside` ignores communities."""
        users = self.actors(draws)
        home = self.community[users]
        near = self.members[self.starts[home] + self.skewed(self.sizes[home], draws, 2)]
        far = self.skewed(self.users, draws, 4)
        others = np.where(self.random.random(draws) < outside, far, near)
        return counted(users[users != others], others[users != others])

    def items(self, users: Array, own: int, shared: int) -> Array:
        """(user, item, count): half from a community's `own` items, half from `shared` ones."""
        local = shared + self.community[users] * own + self.zipf(own, len(users))
        coin = self.random.random(len(users)) < 0.5
        return counted(users, np.where(coin, local, self.zipf(shared, len(users))))
