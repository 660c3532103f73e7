"""Composition, sweeps, errors and the store, on the embedded dataset."""

import json
import subprocess
import sys

import pytest
import yaml

from da_bench import list_methods
from tests.conftest import ONE_TASK, ROOT


def test_the_bare_command_compares_two_methods_and_a_rerun_computes_nothing(bench):
    first = bench.process().out
    means = bench.table.groupby("method").accuracy.mean()
    assert len(bench.table) == 24 and means["stjml"] > means["nn"] + 5
    assert f"{means['stjml']:.2f}" in first and f"{means['stjml']:.2f}" in bench.markdown
    assert "24 stored, 0 to run" in bench().err
    assert "24 stored, 12 to run" in bench("method=nn,stjml,pca").err


def test_all_methods_run(bench):
    bench("method=all", ONE_TASK)
    assert sorted(bench.table.method) == list_methods(ablations=False)
    assert (bench.table.status == "ok").all()


def test_a_record_describes_its_job(bench):
    (record,) = bench("method=stjml", "method.lam=1", "seed=3", ONE_TASK).records
    assert (record.params["lam"], record.params["eta"], record.seed) == (1.0, 0.1, 3)
    assert record.preprocessing == ["l2"] and set(record.checksums) == {"plain", "noisy"}
    assert record.capped == {"subspace_dim": 64} and "numpy" in record.versions
    right = sum(rows for truth, predicted, rows in record.confusion if truth == predicted)
    assert record.scores["accuracy"] == pytest.approx(100 * right / len(record.predictions))
    assert len(record.pass_accuracy) == 10 and record.pass_accuracy[-1] == record.scores["accuracy"]


def test_the_key_covers_what_changes_a_result_and_no_spelling(bench):
    bench("method=pca", ONE_TASK)
    assert "0 to run" in bench("method=pca", "method.n_components=30", "seed=0", ONE_TASK).err
    for change in ("method.n_components=5", "seed=1", "dataset.preprocessing=[zscore]"):
        assert "1 to run" in bench("method=pca", change, ONE_TASK).err


def test_a_parameter_applies_where_it_exists_and_names_its_row(bench):
    bench("-m", "method=nn,jda", "method.lam=1e-2,1", "method.n_iter=range(1,3)", ONE_TASK)
    assert bench.table.method.tolist() == ["jda"] * 4 + ["nn"]
    assert "jda lam=0.01 n_iter=2" in bench.markdown


def config_of(bench, *words):
    return list(yaml.safe_load_all(bench("--cfg", "job", *words).out))


def test_precedence_is_constructor_dataset_paper_command_line(bench):
    def lam(*words):
        return config_of(bench, "method=bda", *words)[0]["method"]["lam"]

    surf = "dataset=office_caltech_surf"
    assert [lam(), lam(surf), lam(surf, "protocol=paper")] == [0.1, 1.0, 0.1]
    assert lam(surf, "protocol=paper", "method.lam=7") == 7
    assert not bench.output.exists()


def test_an_ablation_has_its_methods_settings_but_for_its_part(bench):
    full, ablated = config_of(bench, "method=stjml,stjml_l", "dataset=pie", "-p", "method")
    del full["eta"]
    assert ablated == full | {"name": "stjml_l"} and ablated["subspace_dim"] == 140


def test_config_dir_adds_options_and_experiments(bench):
    bench.write("conf/method/gentle.yaml", "defaults: [stjml]\nlam: 0.5\n")
    bench.write(
        "conf/experiment/mine.yaml",
        "# @package _global_\ndefaults:\n  - override /method: jda\n  - override /dataset: pie\n"
        "seed: 4\nmethod:\n  n_iter: 2\n",
    )
    own = "--config-dir", bench.folder / "conf"
    gentle, _ = config_of(bench, *own, "method=gentle,nn", "dataset=pie")
    assert (gentle["method"]["lam"], gentle["method"]["subspace_dim"]) == (0.5, 140)
    (mine,) = config_of(bench, *own, "+experiment=mine")
    assert (mine["method"]["name"], mine["dataset"]["name"], mine["seed"]) == ("jda", "pie", 4)
    swept = config_of(bench, *own, "+experiment=mine", "method=bda,tjm")
    assert [(c["method"]["name"], c["method"]["n_iter"]) for c in swept] == [("bda", 2), ("tjm", 2)]
    bench.write("conf/top.yaml", "defaults: [config, _self_]\nn_jobs: 7\n")
    assert config_of(bench, *own, "--config-name", "top")[0]["n_jobs"] == 7
    assert "did you mean mine" in bench.refuses(*own, "+experiment=mien")


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("method=stjlm", "did you mean stjml"),
        ("dataset=pei", "did you mean pie"),
        ("protocol=papre", "did you mean paper"),
        ("dataset=pie tasks=[C05:C7]", "C05:C07"),
        ("method=stjml method.lamb=1", "did you mean method.lam"),
        ("+method.typo=3", "unknown parameter 'method.typo'"),
        ("lam=3", "did you mean method.lam"),
        ("njobs=2", "did you mean n_jobs"),
        ("method.delta=0.5,2", "method.delta must be a number >= 0 and <= 1, not 2"),
        ("method.kernel=lineer", "did you mean linear"),
        ("method=[nn,stjml]", "give method=nn,stjml"),
        ("dataset.preprocessing=[l3]", "unknown preprocessing step 'l3'"),
        ("protocol=select protocol.scorer=concensus", "did you mean consensus"),
        ("protocol.budget=3", "unknown parameter 'protocol.budget'"),
        ("seed=-1", "seed must be an integer >= 0"),
        ("source_per_class=0", "source_per_class must be"),
        ("n_jobs=0", "must not be 0"),
        ("timeout=soon", "timeout must be a number"),
        ("method.lam=1,,", "cannot parse"),
        ("dataset=files", "needs dataset.path"),
        ("leaderbord", "did you mean leaderboard"),
        ("leaderboard", "holds no records"),
        ("plot confusoin", "did you mean confusion"),
        ("--frobnicate", "unrecognized arguments"),
        ("seed=range(0,1000000000)", "more than 100,000 jobs"),
        ("method.lam=range(1,9999) method.eta=range(1,9999)", "more than 100,000 jobs"),
        ("method=nn seed=range(0,9999)", "more than 100,000 jobs"),
    ],
)
def test_bad_input_gets_one_line_before_any_work(bench, words, message):
    assert message in bench.refuses(*words.split())
    assert not bench.output.exists()


def test_paths_are_taken_as_typed(bench):
    bench.output = bench.folder / "résultats (1), ~ a=b [x]"
    assert len(bench("method=nn", ONE_TASK).table) == 1


def test_few_labels_are_seeded_draws_on_a_board_of_their_own(bench):
    bench("method=nn", "source_per_class=3,all", "n_draws=4", ONE_TASK)
    few = bench.table.query("source_per_class == '3'")
    assert few.seed.tolist() == [0, 1, 2, 3] and few.accuracy.nunique() > 1
    whole, drawn = sorted(bench.markdown.split("\n## ")[1:], key=lambda board: "3 a class" in board)
    assert f"{few.accuracy.mean():.2f} ± {few.accuracy.sem():.2f}" in drawn and "±" not in whole


def test_paper_without_a_setting_uses_fixed_and_says_so(bench):
    bench("method=jda", "protocol=fixed,paper", ONE_TASK)
    assert bench.table.accuracy.nunique() == 1
    assert bench.markdown.count("no setting for this dataset") == 1


def test_predictions_do_not_depend_on_workers_or_order(bench):
    def predictions(name, *words):
        bench.output = bench.folder / name
        bench(*words, "tasks=[plain:noisy,noisy:plain,thick:plain]")
        return {record.key: record.predictions for record in bench.records}

    one = predictions("one", "method=stjml,ils,auto", "method.n_iter=2,3", "n_jobs=1")
    assert one == predictions("two", "method=auto,ils,stjml", "method.n_iter=3,2", "n_jobs=2")


def test_list_shows_fidelity(bench):
    lines = [line.split() for line in bench("list").out.splitlines()]
    assert ["kufda", "reconstructed"] in [line[:2] for line in lines]
    assert ["digits", "12", "tasks"] in [line[:3] for line in lines]


def test_help_imports_no_numerical_library():
    code = "import sys, da_bench.cli as c; c.main(['--help']); sys.exit('numpy' in sys.modules)"
    shown = subprocess.run([sys.executable, "-c", code], cwd=ROOT, capture_output=True, text=True)
    assert shown.returncode == 0 and "stjml" in shown.stdout and "output_dir" in shown.stdout


def test_records_of_format_1_still_open(bench):
    """The fixture is a released record: never regenerate it."""
    text = (ROOT / "tests" / "records" / "format_1.json").read_text()
    bench.write("results/records/old.json", text)
    stored = {k: v for k, v in json.loads(text).items() if k not in ("format", "digest")}
    assert stored.items() <= vars(bench("leaderboard").records[0]).items()
    assert bench.table.accuracy[0] == pytest.approx(stored["scores"]["accuracy"])
