"""The scripts behind the manual's tables reach into `auto`, so a change of it can break them."""

import numpy as np

from da_bench.testing import make_shifted
from scripts import study_auto, study_scenarios


def test_the_studies_score_an_easy_task(tmp_path):
    Xs, ys, Xt, yt = make_shifted(90, 90, 6, 3, noise=0.3)
    np.savez(tmp_path / "a.npz", X=Xs, y=ys)
    np.savez(tmp_path / "b.npz", X=Xt, y=yt)
    assert study_auto.suite_outcome(tmp_path, "a", "b").figures["accuracy"] > 0.9
    assert study_scenarios.with_labels(tmp_path, "a", "b")["three"] > 90
    assert study_scenarios.rejected_share(tmp_path, "a", "b") < 10
