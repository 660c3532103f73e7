from itertools import permutations

import numpy as np
import pytest

from da_bench import load_domains
from da_bench.datasets.catalog import named_dataset
from da_bench.features.preprocessing import Preprocessor
from da_bench.methods import NN, Auto, Logistic, SelfTraining, _auto_committee
from da_bench.methods._auto_kernel import TransductiveRidge, fit_kernel_ridge
from da_bench.numerics.arrays import one_hot
from da_bench.numerics.kernels import squared_distances
from da_bench.testing import make_shifted
from tests.shifts import SHIFTS, half_absent


def tasks(dataset, *names):
    preprocessor = Preprocessor(named_dataset(dataset).preprocessing)
    for source, target in permutations(load_domains(dataset, *names), 2):
        Xs, Xt = preprocessor.fit_transform(source.X.astype(float), target.X.astype(float))
        yield Xs, source.y, Xt, target.y


def accuracy(method, Xs, ys, Xt, yt):
    return 100 * np.mean(method().fit_predict(Xs, ys, Xt) == yt)


def noisy_table(n, seed, share=0.5, gap=1.5):
    """Two overlapping classes that differ in two of six columns, each in a unit of its own."""
    rng = np.random.default_rng(seed)
    y = (rng.random(n) < share).astype(int)
    X = rng.normal(size=(n, 6)) + gap * y[:, None] * [1, 0.5, 0, 0, 0, 0]
    return X * [1, 1000, 0.01, 5, 1, 1] + [0, 5000, 0, 0, 0, 0], y


@pytest.mark.parametrize(
    ("method", "dataset", "names", "least"),
    [
        (Auto, "office_caltech_surf", (), 56.5),
        (Auto, "pie", ("C07", "C29"), 88),
        (Auto, "coil20", (), 98.5),
        (Auto, "mnist_usps", (), 80),
        (Auto, "office_caltech_decaf6", ("dslr", "webcam"), 99),
        (SelfTraining, "coil20", (), 99),
        (SelfTraining, "mnist_usps", (), 81),
    ],
)
def test_accuracy(data_dir, method, dataset, names, least):
    assert np.mean([accuracy(method, *task) for task in tasks(dataset, *names)]) >= least


@pytest.mark.parametrize("shift", SHIFTS, ids=lambda shift: shift.__name__)
@pytest.mark.parametrize(
    ("dataset", "names"),
    [
        ("digits", ("plain", "rotated", "thick")),
        ("coil20", ()),
        ("office_caltech_vgg", ("dslr", "webcam")),
    ],
)
def test_it_does_no_harm(request, dataset, names, shift):
    if dataset != "digits":
        request.getfixturevalue("data_dir")
    rng = np.random.default_rng(0)
    shifted = [shift(*task, rng) for task in tasks(dataset, *names)]
    assert np.mean([accuracy(Auto, *task) - accuracy(NN, *task) for task in shifted]) >= -1


@pytest.mark.parametrize("seed", range(3))
def test_absent_classes_are_not_filled_with_the_rows_of_a_noisy_target(seed):
    task = half_absent(*next(tasks("digits", "plain", "rotated")), np.random.default_rng(seed))
    assert accuracy(Auto, *task) >= accuracy(NN, *task)


def test_the_interval_holds_on_the_hardest_tasks(data_dir):
    covered = []
    for Xs, ys, Xt, yt in tasks("office_caltech_surf", "amazon", "dslr", "webcam"):
        model = Auto().fit(Xs, ys, Xt)
        low, high = model.accuracy_interval_
        covered.append(low <= model.score(Xt, yt) <= high)
    assert sum(covered) >= 5


def test_without_a_shift_it_matches_logistic_regression_and_knows_its_accuracy():
    (Xs, ys), (Xt, yt) = noisy_table(400, 0, share=0.25), noisy_table(1500, 1, share=0.25)
    model = Auto().fit(Xs, ys, Xt)
    found, scale = np.mean(model.predict(Xt) == yt), Xs.std(axis=0)
    assert 100 * found >= accuracy(Logistic, Xs / scale, ys, Xt / scale, yt) - 1.5
    assert model.weights_.unmoved == 1 and (model.committee_.share_factors_ == 1).all()
    assert (
        model.source_only_accuracy_ == model.estimated_accuracy_ == pytest.approx(found, abs=0.05)
    )
    assert model.accuracy_interval_[0] < found < model.accuracy_interval_[1]
    confidence = model.predict_proba(Xt).max(axis=1).mean()
    assert confidence == pytest.approx(model.estimated_accuracy_, abs=0.002)


def test_a_rule_that_only_trees_find_is_followed():
    X = np.random.default_rng(0).normal(size=(1000, 12))
    y = ((X[:, 0] > 0.5) | (np.abs(X[:, 1]) < 0.3)).astype(int)
    assert accuracy(Auto, X[:500], y[:500], X[500:], y[500:]) > 96


def test_rows_chosen_by_a_telling_column_are_not_moved():
    (Xs, ys), (Xt, yt) = noisy_table(400, 0), noisy_table(1200, 1)
    chosen = (Xt[:, 0] > 0.75) & (Xt[:, 4] > 0)
    model = Auto().fit(Xs, ys, Xt[chosen])
    assert model.weights_.unmoved == 1
    assert model.score(Xt[chosen], yt[chosen]) > 0.75


@pytest.mark.parametrize("change", [lambda X: X + 4 * X.std(axis=0), lambda X: X / 1000])
def test_an_offset_or_another_unit_is_undone_and_the_gain_is_reported(change):
    (Xs, ys), (Xt, yt) = noisy_table(190, 0), noisy_table(400, 1)
    Xs, Xt = Xs + 10 * Xs.std(axis=0), change(Xt + 10 * Xs.std(axis=0))
    model = Auto().fit(Xs, ys, Xt)
    assert model.score(Xt, yt) > 0.72  # 0.8 is the best possible, and 0.5 is a guess
    assert model.source_only_accuracy_ < model.estimated_accuracy_ - 0.1


def test_new_class_shares_are_found_and_used():
    (Xs, ys), (Xt, yt) = noisy_table(600, 0, gap=1.2), noisy_table(1000, 1, share=0.1, gap=1.2)
    model = Auto().fit(Xs, ys, Xt)
    assert model.target_shares_[1] == pytest.approx(0.1, abs=0.08)
    assert model.score(Xt, yt) > 0.87  # with the source's shares, 0.75 is the best possible


def test_a_target_of_one_class_is_not_spread_over_all():
    Xs, ys, Xt, yt = make_shifted(300, 600, 200, 4, noise=2.5)
    assert accuracy(Auto, Xs, ys, Xt[yt == 2], 2) > 95


def test_a_wild_cell_in_the_target_changes_no_other_label():
    Xs, ys, Xt, _ = make_shifted(120, 150, 8, 3, noise=0.6)
    expected = Auto().fit_predict(Xs, ys, Xt)
    Xt[0, 3] = 1e30
    np.testing.assert_array_equal(Auto().fit_predict(Xs, ys, Xt)[1:], expected[1:])


def test_a_wild_cell_in_the_source_can_only_tip_a_near_tie():
    Xs, ys, Xt, _ = make_shifted(120, 150, 8, 3, noise=0.6)
    before = Auto().fit(Xs, ys, Xt).predict_proba(Xt)
    Xs[0, 3] = 1e30
    changed = Auto().fit_predict(Xs, ys, Xt) != before.argmax(axis=1)
    assert changed.sum() <= 3 and (before[changed].max(axis=1) < 0.6).all()


def test_gaps_and_columns_of_gaps():
    Xs, ys, Xt, yt = make_shifted(210, 100, 10, 2, noise=0.5)
    for X in (Xs, Xt):
        X[np.random.default_rng(0).random(X.shape) < 0.15] = np.nan
    Xs[:, 0] = Xt[:, 1] = Xs[1:, 2] = Xt[0] = np.nan
    assert accuracy(Auto, Xs, ys, Xt, yt) > 90


def test_many_small_classes():
    assert accuracy(Auto, *make_shifted(300, 600, 30, 100, noise=0.4)) > 95


def test_rows_beyond_the_sample_and_new_rows_do_as_well_as_sampled_ones(monkeypatch):
    Xs, ys, Xt, yt = make_shifted(600, 1200, 200, 5, noise=4.0)
    whole = accuracy(Auto, Xs, ys, Xt, yt)
    monkeypatch.setattr(_auto_committee, "_SAMPLE_ROWS", 400)
    model = Auto(n_iter=6)
    labels = model.fit_predict(Xs, ys, Xt[:800])
    assert model.weights_.self_training > 0 and len(model.committee_.blend_.kernel.ridge.rows) < 410
    assert len(model.pseudo_labels_) == 6 and (model.pseudo_labels_[-1] == labels).all()
    assert (model.predict(Xt[:800]) == labels).all()
    assert min(np.mean(labels == yt[:800]), model.score(Xt[800:], yt[800:])) > whole / 100 - 0.04


def test_confident_rows_are_right_more_often():
    Xs, ys, Xt, yt = make_shifted(180, 600, 20, 5, noise=2.0)
    model = Auto().fit(Xs, ys, Xt[:500])
    hits = (model.predict(Xt) == yt)[model.predict_proba(Xt).max(axis=1).argsort()]
    low, high = np.array_split(hits, 2)
    assert high.mean() > low.mean() + 0.2


def test_leave_one_out_scores_equal_those_of_refits():
    Xs, ys, Xt, yt = make_shifted(30, 20, 5, 3)
    X, Y = np.vstack([Xs, Xt]), one_hot(np.r_[ys, yt], 3)
    shares, squares = Y[:30].mean(axis=0), squared_distances(X, X)

    def without(row, K, ridge):
        rest = np.flatnonzero(np.arange(len(K)) != row)
        system = K[np.ix_(rest, rest)] + ridge * np.eye(len(rest))
        return K[row, rest] @ np.linalg.solve(system, Y[rest] - shares)

    K = np.exp(-squares / squares.mean())
    expected = [without(row, K, 0.3) for row in range(30, 50)]
    np.testing.assert_allclose(TransductiveRidge(Xs, ys, Xt, 3).scores(Y[30:]), expected, atol=1e-4)

    K = np.exp(-np.sqrt(squares[:30, :30] / squares[:30, :30].mean()))
    refits = [np.array([without(row, K, ridge) for row in range(30)]) for ridge in (1, 0.1, 0.01)]
    best = min(refits, key=lambda scores: np.mean((scores + shares - Y[:30]) ** 2))
    np.testing.assert_allclose(fit_kernel_ridge(Xs, ys, 3)[1], best + shares, atol=1e-3)


@pytest.mark.parametrize("method", [Auto, SelfTraining])
def test_classes_that_differ_only_in_length(method):
    y, angle = np.arange(360) % 2, np.random.default_rng(0).uniform(0, 2 * np.pi, 360)
    X = np.column_stack([np.cos(angle), np.sin(angle)]) * (1 + y[:, None])
    assert accuracy(method, X[:180], y[:180], X[180:], y[180:]) > 95


def test_the_subspace_grows_to_hold_a_weak_direction_that_the_classes_need():
    rng, y = np.random.default_rng(0), np.arange(600) % 2
    noise = 3 * rng.normal(size=(600, 30))
    for gap, dim in ((2, 31), (20, 12)):
        X = np.column_stack([noise, gap * y + 0.2 * rng.normal(size=600)])
        assert min(SelfTraining().fit(X[:300], y[:300], X[300:]).subspace_.dim, 31) == dim
