"""The textbook pieces: every n x n matrix is formed."""

import numpy as np
from scipy.linalg import eigh
from scipy.spatial.distance import cdist


def l2(X):
    return X / np.linalg.norm(X, axis=1, keepdims=True)


def unit(A):
    return A / np.linalg.norm(A, axis=0)


def frobenius(M):
    return M / np.linalg.norm(M)


def centring(n):
    return np.eye(n) - 1 / n


def axes(X, k):
    return np.linalg.svd(X - X.mean(axis=0), full_matrices=False)[2][:k].T


def kernel_of(X, kernel, gamma=1.0):
    if kernel == "rbf":
        return np.exp(-gamma * cdist(X, X, "sqeuclidean"))
    return {
        "primal": lambda: X,
        "linear": lambda: X @ X.T,
        "polynomial": lambda: (1 + X @ X.T) ** 2,
    }[kernel]()


def knn(Z, ys, k=1):
    """Labels for the rows of Z after the source's."""
    Zs, Zt = Z[: len(ys)], Z[len(ys) :]
    distances = (Zs**2).sum(axis=1) - 2 * Zt @ Zs.T
    if k == 1:
        return ys[distances.argmin(axis=1)]
    votes = ys[np.argsort(distances, axis=1, kind="stable")[:, :k]]
    return np.array(
        [min(v, key=lambda c: (-np.sum(v == c), np.flatnonzero(v == c).sum(), c)) for v in votes]
    )


def difference(in_source, in_target):
    return np.r_[in_source / max(in_source.sum(), 1), -(in_target / max(in_target.sum(), 1))]


def e0(ns, nt):
    return difference(np.ones(ns), np.ones(nt))


def class_vectors(ys, pseudo):
    return [] if pseudo is None else [difference(ys == c, pseudo == c) for c in np.unique(ys)]


def outers(vectors):
    return sum(np.outer(e, e) for e in vectors)


def mmd(ys, pseudo, nt, mu=0.5):
    marginal = outers([e0(len(ys), nt)])
    if pseudo is None:
        return frobenius(marginal)
    return frobenius((1 - mu) * len(set(ys)) * marginal + mu * outers(class_vectors(ys, pseudo)))


def largest(spread, cost, k):
    """Values and vectors of spread a = nu cost a; the smallest phi are the largest nu."""
    values, vectors = eigh(spread, cost)
    return values[::-1][:k], vectors[:, ::-1][:, :k]


def knn_graph(similarity, k):
    similarity = similarity - np.diag(np.full(len(similarity), np.inf))
    W = np.zeros_like(similarity)
    np.put_along_axis(W, np.argsort(-similarity, axis=1, kind="stable")[:, :k], 1, axis=1)
    return np.maximum(W, W.T)


def laplacian(W):
    return np.diag(W.sum(axis=1)) - W


def normalized(W):
    return W / np.sqrt(np.outer(W.sum(axis=1), W.sum(axis=1)))


def class_projector(y):
    """Subtracts class means."""
    same = y[:, None] == y
    return np.eye(len(y)) - same / same.sum(axis=1)
