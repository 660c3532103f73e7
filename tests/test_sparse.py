"""Large sparse input stays sparse for the methods that can take it, on every path."""

import tracemalloc

import numpy as np
import pandas as pd
import pytest
from scipy import io, sparse
from scipy.spatial.distance import cdist
from sklearn.datasets import dump_svmlight_file

from da_bench import DAMethod, DAPipeline, InputError, get_method, select
from da_bench.cli import main
from da_bench.core import matrices, validation
from da_bench.features.preprocessing import Preprocessor
from da_bench.numerics.sparse_rows import SparseScaling, nearest_sparse
from tests.shifts import word_counts

TAKERS = ["auto", "stjml", "logistic"]
Xs, ys, Xt, yt = word_counts(240, 1500, n_classes=3)


@pytest.fixture
def large(monkeypatch):
    """These rows count as large, and to make any sparse matrix dense is a failure."""
    as_floats = validation._as_floats

    def only_of_dense(name, X):
        assert not sparse.issparse(X), f"{name} was made dense"
        return as_floats(name, X)

    monkeypatch.setattr(matrices, "SPARSE_CELLS", 10_000)
    monkeypatch.setattr(validation, "_as_floats", only_of_dense)


@pytest.mark.parametrize("name", TAKERS)
def test_rows_that_would_fill_gigabytes_take_a_few_megabytes(name):
    wide = [sparse.hstack([X, sparse.csr_array((240, 60_000))]) for X in (Xs, Xt)]
    wide = [sparse.vstack([X] * 3) for X in wide]
    get_method(name)().fit(Xs[:30, :50], ys[:30], Xt[:30, :50])  # imports are not to be counted
    tracemalloc.start()
    labels = get_method(name)().fit_predict(wide[0], np.tile(ys, 3), wide[1])
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 8 * 720 * 61_500  # less than one domain as a dense matrix
    assert np.mean(labels == np.tile(yt, 3)) > 0.85


@pytest.mark.parametrize(("name", "tolerance"), [("stjml", 1e-4), ("logistic", 0.03)])
def test_the_sparse_route_gives_the_result_of_the_dense_one(large, name, tolerance):
    thin, full = get_method(name)(), get_method(name)().fit(Xs.toarray(), ys, Xt.toarray())
    expected = full.predict_proba(Xt.toarray())
    assert thin.fit(Xs, ys, Xt).resolved_ == pytest.approx(full.resolved_, rel=1e-4)
    np.testing.assert_allclose(thin.predict_proba(Xt), expected, atol=tolerance)
    np.testing.assert_array_equal(thin.predict_proba(Xt.toarray()), thin.predict_proba(Xt))


def test_small_input_and_other_methods_get_dense_rows(monkeypatch):
    class Plugin(DAMethod):
        def _fit(self, Xs, ys, Xt):
            self.kinds_ = {type(Xs), type(Xt)}

    small = DAPipeline("logistic").fit(Xs, ys, Xt)
    dense = DAPipeline("logistic").fit(Xs.toarray(), ys, Xt.toarray())
    np.testing.assert_array_equal(small.predict_proba(Xt), dense.predict_proba(Xt.toarray()))
    monkeypatch.setattr(matrices, "SPARSE_CELLS", 10_000)
    assert Plugin().fit(Xs, ys, Xt).kinds_ == {np.ndarray}
    assert not sparse.issparse(DAPipeline("logistic", "zscore").fit(Xs, ys, Xt).features(Xt))


@pytest.mark.parametrize("name", TAKERS)
def test_a_pipeline_labels_diagnoses_and_is_saved(large, name, tmp_path, caplog):
    known = np.where(np.arange(200) < 6, yt[:200], np.nan)
    model = DAPipeline(name, unknown=9)
    model.fit(Xs.tocsc(), ys, Xt[:200].tocoo(), y_target=known, source_domain=np.arange(240) % 2)
    assert np.mean(model.labels_ == yt[:200]) > 0.85
    assert np.mean(model.predict(Xt[200:]) == yt[200:]) > 0.85
    assert "drifted" not in caplog.text
    assert "class shares" in str(model.diagnosis_) and len(model.ask(3)) == 3
    model.save(tmp_path / "model.dab")
    loaded = DAPipeline.load(tmp_path / "model.dab")
    np.testing.assert_allclose(loaded.predict_proba(Xt), model.predict_proba(Xt))
    assert "fitted again" not in caplog.text and "again from" not in caplog.text


def test_predict_reads_svmlight_and_npz_files(large, tmp_path):
    for name, X, y in (("a", Xs, ys), ("b", Xt, yt), ("few", Xt[:5], yt[:5])):
        dump_svmlight_file(X.toarray(), y, str(tmp_path / f"{name}.svm"))
    sparse.save_npz(tmp_path / "new.npz", Xt)
    saved, output = tmp_path / "model.dab", tmp_path / "labels.csv"
    fit = [f"source={tmp_path}/a.svm", f"target={tmp_path}/b.svm", f"known={tmp_path}/few.svm"]
    fit += [f"save={saved}", "method=logistic"]
    for words in (fit, [f"model={saved}", f"target={tmp_path}/new.npz"]):
        assert main(["predict", *words, f"output={output}"]) == 0
        assert np.mean(pd.read_csv(output)["label"] == yt) > 0.85


def test_the_benchmark_scores_what_the_pipeline_predicts(tmp_path):
    """Its workers are other processes, so these rows must be large in earnest."""
    source, y_source, target, y_target = word_counts(240, 150_000, 3, strength=0.5)
    (folder := tmp_path / "domains").mkdir()
    for name, X, y in (("a", source, y_source), ("b", target, y_target)):
        io.savemat(folder / f"{name}.mat", {"X": X, "y": y})
    run = ["method=auto,logistic", "dataset=files", f"dataset.path={folder}", "tasks=[a:b]"]
    assert main([*run, "n_jobs=1", f"output_dir={tmp_path}/out"]) == 0
    found = pd.read_csv(tmp_path / "out" / "results.csv").set_index("method")["accuracy"]
    expected = DAPipeline("logistic").fit(source, y_source, target).score(target, y_target)
    assert found["logistic"] == pytest.approx(100 * expected, abs=0.01) and found.min() > 60


@pytest.mark.parametrize("scorer", ["circular", "clusters", "source_cv"])
def test_a_setting_is_chosen_on_sparse_rows(large, scorer):
    found = select("logistic", Xs, ys, Xt, scorer=scorer, space={"C": [1e-4, 100.0]})
    assert np.mean(found.model.predict(Xt) == yt) > 0.85


@pytest.mark.parametrize(("value", "word"), [(np.nan, "NaN"), (np.inf, "infinity")])
def test_a_bad_cell_is_named(large, value, word):
    spoilt = Xt.tolil()
    spoilt[7, 1200] = value
    with pytest.raises(InputError, match=f"X_target has {word} at row 7, column 1200"):
        get_method("stjml")().fit(Xs, ys, spoilt)


@pytest.mark.parametrize("name", TAKERS)
def test_gaps_empty_rows_and_repeated_cells_do_no_harm(large, name):
    spoilt = Xt.tolil()
    spoilt[0], spoilt[1, 3] = 0, np.nan
    halves = spoilt.tocsr() / 2
    twice = np.repeat(halves.data, 2), np.repeat(halves.indices, 2), 2 * halves.indptr
    target = sparse.csr_matrix(twice, shape=Xt.shape)
    assert np.mean(DAPipeline(name).fit_predict(Xs, ys, target) == yt) > 0.85
    assert target.nnz == 2 * halves.nnz  # the user's matrix is left as it was


@pytest.mark.parametrize("steps", [["auto"], ["l2", "auto"], ["sqrt", "l2", "auto"]])
def test_a_gap_in_a_sparse_row_counts_as_zero_after_any_steps(steps):
    with_gap, with_zero = Xt.copy(), Xt.copy()
    with_gap.data[0], with_zero.data[0] = np.nan, 0
    found, expected = (Preprocessor(steps).fit_transform(Xs, X)[1] for X in (with_gap, with_zero))
    assert found[[0]].sum() > 0
    np.testing.assert_allclose(found.toarray(), expected.toarray())


@pytest.mark.parametrize("name", TAKERS)
@pytest.mark.parametrize("value", [0.0, 1.0])
def test_rows_that_are_all_alike_get_a_label(monkeypatch, name, value):
    monkeypatch.setattr(matrices, "SPARSE_CELLS", 10_000)
    X = sparse.csr_array(value * np.tile(np.arange(1100) < 2, (160, 1)))
    model = DAPipeline(name).fit(X, np.arange(160) % 2, X)
    assert np.isfinite(model.predict_proba(X)).all() and str(model.diagnosis_)


def test_the_scaling_ignores_the_unit_of_a_column():
    units = sparse.diags_array(10.0 ** np.random.default_rng(0).integers(-5, 5, Xs.shape[1]))
    plain, other = (
        SparseScaling.fit(A, B).apply(B) for A, B in ((Xs, Xt), (Xs @ units, Xt @ units))
    )
    np.testing.assert_allclose(other.toarray(), plain.toarray(), atol=1e-12)


def test_sparse_neighbours_equal_brute_force():
    distances = cdist(Xt.toarray(), Xs.toarray())
    found = distances[np.arange(len(distances)), nearest_sparse(Xs, Xt)]
    np.testing.assert_allclose(found, distances.min(axis=1))
