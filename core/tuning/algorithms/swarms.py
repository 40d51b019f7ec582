"""Population-based searches. The symbols are those of each method's paper."""

from __future__ import annotations

import math
from collections.abc import Callable, Generator

import numpy as np

from core.tuning.algorithms.base import Proposals, SearchTask

_FP = 0.618  # DMSOA's golden-section constant


class _Swarm:
    """Positions run from -1 to 1. Several of the methods drift towards 0, which must not be a corner."""

    def __init__(self, task: SearchTask) -> None:
        self.task, self.spent = task, 0
        self.count = int(np.clip(round(math.sqrt(task.budget)), 4, 30))
        self.x = task.random.uniform(-1, 1, (self.count, task.dimensions))
        self.loss = np.full(self.count, math.inf)
        self.leaders: list[tuple[float, np.ndarray]] = []  # the three best positions ever, best first

    @property
    def best(self) -> np.ndarray:
        return self.leaders[0][1]

    @property
    def time(self) -> float:
        """The share of the budget used since the initial population, t / t_max in the papers."""
        return min(1, (self.spent - self.count) / max(1, self.task.budget - self.count))

    def rand(self) -> np.ndarray:
        return self.task.random.random(self.task.dimensions)

    def others(self, i: int, count: int) -> np.ndarray:
        return self.task.random.choice(np.delete(np.arange(self.count), i), count, replace=False)

    def start(self) -> Proposals:
        for i in range(self.count):
            yield from self.move(i, self.x[i])

    def move(self, i: int, to: np.ndarray, greedy: bool = False) -> Generator[np.ndarray, float, bool]:
        """Try a position for member i, and return whether it improves on the member's current one."""
        to = np.clip(to, -1, 1)
        loss = yield (to + 1) / 2
        self.spent += 1
        self.leaders = sorted([*self.leaders, (loss, to)], key=lambda leader: leader[0])[:3]
        better = bool(loss < self.loss[i])
        if better or not greedy:
            self.x[i], self.loss[i] = to, loss
        return better


def pso(task: SearchTask) -> Proposals:
    """Global-best particle swarm, with an inertia that falls from 0.9 to 0.4."""
    swarm = _Swarm(task)
    yield from swarm.start()
    x, velocity = swarm.x.copy(), task.random.uniform(-0.2, 0.2, swarm.x.shape)  # swarm.x: personal bests
    while True:
        for i in range(swarm.count):
            pull = swarm.rand() * (swarm.x[i] - x[i]) + swarm.rand() * (swarm.best - x[i])
            velocity[i] = np.clip((0.9 - 0.5 * swarm.time) * velocity[i] + 1.5 * pull, -0.6, 0.6)
            x[i] = np.clip(x[i] + velocity[i], -1, 1)
            yield from swarm.move(i, x[i], greedy=True)


def gwo(task: SearchTask) -> Proposals:
    """Grey wolf optimiser: the mean of the pulls of three leaders, with `a` falling linearly from 2 to 0."""
    return _grey_wolf(task, lambda time: 2 * (1 - time), np.ones_like)


def egwo(task: SearchTask) -> Proposals:
    return _grey_wolf(task, lambda time: 2 * (1 - time) ** 2, leader_weights)


def leader_weights(losses: np.ndarray) -> np.ndarray:
    """By fitness: 3 for the alpha wolf, 1 for the delta, and the beta between them by its loss."""
    return 3 - 2 * (losses - losses[0]) / (np.ptp(losses) or 1.0)


def _grey_wolf(
    task: SearchTask, decay: Callable[[float], float], weigh: Callable[[np.ndarray], np.ndarray]
) -> Proposals:
    swarm = _Swarm(task)
    yield from swarm.start()
    while True:
        for i in range(swarm.count):
            a = decay(swarm.time)
            targets = [
                leader - a * (2 * swarm.rand() - 1) * np.abs(2 * swarm.rand() * leader - swarm.x[i])
                for _, leader in swarm.leaders
            ]
            weights = weigh(np.array([loss for loss, _ in swarm.leaders]))
            yield from swarm.move(i, np.average(targets, axis=0, weights=weights))


def dmsoa(task: SearchTask) -> Proposals:
    swarm, random = _Swarm(task), task.random
    yield from swarm.start()
    while True:
        for i in range(swarm.count):
            mu = (math.sin(2 * random.random()) + 1) * (1 - swarm.time)  # equations 3 and 4
            c1, c2 = random.random(2)
            cf1, cf2, kf1, kf2 = (swarm.rand() / _FP for _ in range(4))  # equation 7
            (j,), x = swarm.others(i, 1), swarm.x[i]
            leap = c1 * mu * (x - c2 * swarm.best) * np.sign(swarm.rand() - 0.5)
            explored = x + leap + cf1 * (swarm.best - x) + cf2 * (swarm.x[j] - x)  # equation 5
            better = yield from swarm.move(i, explored, greedy=True)

            (j, k), x = swarm.others(i, 2), swarm.x[i]
            # Equation 6. Its first branch would leave a new leader where it is, and waste an iteration.
            if better and not np.array_equal(x, swarm.best):
                exploited = x + mu * (swarm.best - x)
            else:
                exploited = x + kf1 * (swarm.best - x) + kf2 * (swarm.x[k] - swarm.x[j])
            yield from swarm.move(i, exploited, greedy=True)


def sca(task: SearchTask) -> Proposals:
    """Sine cosine algorithm: r1 falls from 2 to 0, and a move is kept only if it lowers the loss."""
    swarm = _Swarm(task)
    yield from swarm.start()
    while True:
        for i in range(swarm.count):
            r1, r2, r3 = 2 * (1 - swarm.time), 2 * math.pi * swarm.rand(), 2 * swarm.rand()
            wave = np.where(swarm.rand() < 0.5, np.sin(r2), np.cos(r2))
            yield from swarm.move(
                i, swarm.x[i] + r1 * wave * np.abs(r3 * swarm.best - swarm.x[i]), greedy=True
            )


def aoa(task: SearchTask) -> Proposals:
    """Objects in a fluid collide while the transfer operator is low, and then settle round the best."""
    c1, c2, c3, c4 = 2, 6, 2, 0.5
    swarm, random = _Swarm(task), task.random
    density, volume, acceleration = random.uniform(0.01, 1, (3, *swarm.x.shape))
    yield from swarm.start()
    while True:
        transfer = math.exp(swarm.time - 1)
        damping = math.exp(1 - swarm.time) - swarm.time
        best = int(swarm.loss.argmin())
        for quantity in (density, volume):
            quantity += random.random((swarm.count, 1)) * (quantity[best] - quantity)
        colliding = transfer <= 0.5
        met = random.integers(swarm.count, size=swarm.count) if colliding else np.full(swarm.count, best)
        raw = (density[met] + volume[met] * acceleration[met]) / (density * volume)
        acceleration = 0.1 + 0.9 * (raw - raw.min()) / (np.ptp(raw) or 1.0)
        for i in range(swarm.count):
            x, push = swarm.x[i], swarm.rand() * acceleration[i] * damping
            if colliding:
                to = x + c1 * push * (swarm.x[swarm.others(i, 1)[0]] - x)
            else:
                flag = np.where(2 * swarm.rand() - c4 <= 0.5, 1, -1)
                to = swarm.best + flag * c2 * push * (min(1, c3 * transfer) * swarm.best - x)
            yield from swarm.move(i, to, greedy=True)
