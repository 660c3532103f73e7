"""What `auto` does beyond its samples, which are shrunk here so that small data count as large."""

import numpy as np
import pytest

from da_bench import DAPipeline, load_domains
from da_bench.methods import Auto, _auto_committee, _auto_regions
from da_bench.methods import _self_training_steps as steps
from da_bench.numerics.arrays import l2
from da_bench.testing import make_shifted


@pytest.fixture
def shrunk(monkeypatch):
    monkeypatch.setattr(_auto_committee, "_SAMPLE_ROWS", 240)
    monkeypatch.setattr(_auto_regions, "_ROWS_IN_A_REGION", 90)
    monkeypatch.setattr(_auto_regions, "_ROWS_SEARCHED", 150)
    monkeypatch.setattr(_auto_regions, "_COMMON_SOURCE_ROWS", 30)


def test_further_passes_recover_what_the_samples_lose(data_dir, shrunk, monkeypatch):
    source, target = load_domains("coil20", "coil1", "coil2")
    data = l2(source.X.astype(float)), source.y, l2(target.X.astype(float))
    continued = np.mean(Auto().fit_predict(*data) == target.y)
    monkeypatch.setattr(_auto_committee, "_WORTH_CONTINUING", np.inf)
    assert continued > max(0.94, np.mean(Auto().fit_predict(*data) == target.y) + 0.05)


@pytest.mark.parametrize(("n_source", "n_target"), [(1200, 900), (100, 900), (1200, 20)])
def test_a_large_fit_is_saved_and_gives_its_labels_again(shrunk, tmp_path, n_source, n_target):
    Xs, ys, Xt, yt = make_shifted(n_source, n_target, 200, 4, noise=3.0)
    model = DAPipeline().fit(Xs, ys, Xt)
    assert model.method_.weights_.self_training and np.mean(model.labels_ == yt) >= 0.9
    fitted = model.predictions().probabilities
    np.testing.assert_allclose(model.method_.predict_proba(Xt[7:8]), fitted[7:8], atol=1e-6)
    if n_target == 20:
        model.save(tmp_path / "m.dab")
        assert "fitted.skops" in (tmp_path / "m.dab").read_text("latin-1")
        model = DAPipeline.load(tmp_path / "m.dab")
    np.testing.assert_allclose(model.method_.predict_proba(Xt), fitted, atol=1e-6)


def test_a_large_source_keeps_a_class_of_one_row_and_a_rule_for_trees(shrunk, monkeypatch):
    monkeypatch.setattr(_auto_committee, "_MOST_CELLS", 12 * 1500)
    X = np.random.default_rng(0).normal(size=(3000, 12))
    y = ((X[:, 0] > 0.5) | (np.abs(X[:, 1]) < 0.3)).astype(int)
    y[0] = 2
    model = Auto().fit(X[:2500], y[:2500], X[2500:])
    assert len(model.committee_.blend_.others["boosting"].classifiers) == 1
    assert model.target_probabilities_.shape == (500, 3) and model.score(X[2500:], y[2500:]) > 0.96


@pytest.mark.parametrize("seed", range(3))
def test_regions_find_nearly_all_neighbours_on_a_surface(shrunk, seed):
    rng = np.random.default_rng(seed)
    rows, new = l2(rng.normal(size=(1500, 3))), l2(rng.normal(size=(200, 3)))
    regions = _auto_regions.Regions.of(rows, rng)
    assert max(map(len, regions.searched)) < 300
    for Z in (None, new):
        found, exact = regions.neighborhood(Z, 3), steps.neighborhood(rows, Z, 3)
        assert np.mean(found[0] == exact[0]) > 0.9 and (found[2] >= exact[2] - 1e-12).all()


@pytest.mark.parametrize("seed", range(3))
def test_regions_that_search_everything_correct_for_hubs_as_the_exact_form_does(seed):
    rng = np.random.default_rng(seed)
    Zs, Zt = l2(rng.normal(size=(200, 8))), l2(rng.normal(size=(200, 8)))
    ys = np.arange(200) % 4
    found = _auto_regions.Regions.of(Zt, rng).class_distances(Zs, ys, 0.5)[0]
    np.testing.assert_allclose(found, steps.class_distances(Zs, ys, Zt, 0.5)[0], atol=1e-5)


def test_self_training_waits_for_transform_if_it_has_no_say():
    Xs, ys, Xt, _ = make_shifted(90, 100, 6, 3, noise=2.0)
    model = Auto().fit(Xs, ys, Xt)
    assert not model.weights_.self_training
    assert not hasattr(model.committee_.views_[0].model, "whitening_")
    np.testing.assert_allclose(np.linalg.norm(model.transform(Xt), axis=1), 1)
