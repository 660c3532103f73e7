"""Targets on which adapting can do harm. Each takes and returns (Xs, ys, Xt, yt)."""

import numpy as np


def skewed(Xs, ys, Xt, yt, rng):
    """Class shares that fall geometrically from 10 to 1."""
    classes, codes = np.unique(yt, return_inverse=True)
    kept = rng.random(len(yt)) < rng.permutation(np.geomspace(1, 0.1, len(classes)))[codes]
    return Xs, ys, Xt[kept], yt[kept]


def half_absent(Xs, ys, Xt, yt, rng):
    classes = rng.permutation(np.unique(yt))
    kept = np.isin(yt, classes[: len(classes) // 2])
    return Xs, ys, Xt[kept], yt[kept]


def no_shift(Xs, ys, Xt, yt, rng):
    """Two random halves of the target."""
    first, second = np.array_split(rng.permutation(len(yt)), 2)
    return Xt[first], yt[first], Xt[second], yt[second]


SHIFTS = (skewed, half_absent, no_shift)
