"""A stored result is reused exactly when the code behind it is the same."""

import pytest

from da_bench.execution.fingerprint import scan_source
from da_bench.report.board import View, make_boards
from tests.conftest import ONE_TASK

PLUGIN = """
from da_bench import register
from da_bench.methods import NN
{top}

@register("{name}")
class Mine(NN):
    def _fit(self, *data):
        {body}
        self.n_neighbors = k
        return super()._fit(*data)
"""
#: By the helper's file: what the plugin does when it is loaded, and what it does when it fits.
WAYS_TO_IMPORT = {
    "bare/knobs.py": ("from bare import knobs", "k = knobs.K"),
    "late.py": ("", "import late; k = late.K"),
    "pack/__init__.py": ("import pack.sub", "k = pack.K"),
    "by_name.py": ("import importlib", "k = importlib.import_module('by_' + 'name').K"),
    "on_load.py": ("knobs = __import__('on_' + 'load')", "k = knobs.K"),
    "by_path.py": ("import runpy", "k = runpy.run_path('by_path.py')['K']"),
}


def test_an_edit_of_a_helper_counts_however_it_is_imported(bench):
    names = [f"m{i}" for i in range(len(WAYS_TO_IMPORT))]
    for name, (top, body) in zip(names, WAYS_TO_IMPORT.values(), strict=True):
        bench.write(f"{name}.py", PLUGIN.format(name=name, top=top, body=body))
    bench.write("pack/sub.py", "")
    plugins = f"plugins=[{','.join(f'{name}.py' for name in names)}]"

    def run_with(helper):
        for file in WAYS_TO_IMPORT:
            bench.write(file, helper)
        return bench.process(plugins, f"method=nn,{','.join(names)}", ONE_TASK).err

    def older_rows_score_less():
        (board,) = make_boards(bench.records, view=View(older_code=True))
        current = {row.label: row.mean for row in board.ranked}
        assert sorted(row.label for row in board.extra) == names
        return {row.mean < current[row.label] for row in board.extra}

    run_with("K = 1\n")
    assert "1 stored, 6 to run" in run_with("K = 400\n")
    assert older_rows_score_less() == {False}
    assert "7 stored, 0 to run" in run_with('"""Back again."""\n\nK = 1  # as at first\n')
    assert older_rows_score_less() == {True}


def test_an_edit_of_a_data_file_that_a_plugin_reads_counts(bench):
    keep_a_log = "log = pathlib.Path('log'); log.touch(); log.write_bytes(log.read_bytes() + b'.')"
    body = f"k = int(numpy.loadtxt('k.txt')); {keep_a_log}"
    bench.write("mine.py", PLUGIN.format(name="mine", top="import numpy, pathlib", body=body))

    def run_with(k):
        bench.write("k.txt", k)
        return bench.process("plugins=[mine.py]", "method=mine", ONE_TASK).err

    run_with("1")
    assert "0 stored, 1 to run" in run_with("400")
    assert "1 stored, 0 to run" in run_with("1")


def test_an_upgrade_of_a_library_that_a_plugin_imports_counts(bench):
    top = "import sys; sys.path.append('site-packages'); import knobs"
    bench.write("mine.py", PLUGIN.format(name="mine", top=top, body="k = knobs.K"))
    about = "site-packages/fine_knobs.dist-info"
    bench.write(f"{about}/top_level.txt", "knobs\n")

    def run_with(k):
        bench.write("site-packages/knobs.py", f"K = {k}\n")
        bench.write(f"{about}/METADATA", f"Name: fine-knobs\nVersion: {k}.0\n")
        return bench.process("plugins=[mine.py]", "method=mine,nn", ONE_TASK).err

    run_with(1)
    assert "1 stored, 1 to run" in run_with(400)
    assert "2 stored, 0 to run" in run_with(1)


@pytest.mark.parametrize(
    ("edited", "same"),
    [
        ('"""Module."""\ndef f():\n    """Function."""\n    return 1  # why\n', True),
        ("def f( ):\n\n  return (1)\n", True),
        ("def f():\n    return 1.0\n", False),
        ("def f():\n    return '1'\n", False),
    ],
)
def test_comments_docstrings_and_layout_are_no_part_of_the_code(edited, same):
    original = scan_source(b"def f():\n    return 1\n")
    assert (scan_source(edited.encode()).checksum == original.checksum) == same


def test_a_worker_refuses_code_that_is_not_the_jobs(bench):
    """The plugin edits its helper once the command has planned the job."""
    bench.write("helper.py", "K = 1\n")
    edit = (
        "import helper, atexit, da_bench.execution.isolation as pool, pathlib\n"
        "start = pool._Worker.__init__\n"
        "def edit_then_start(*arguments):\n"
        "    pathlib.Path('helper.py').write_text('K = 400')\n"
        "    start(*arguments)\n"
        "pool._Worker.__init__ = edit_then_start"
    )
    bench.write("mine.py", PLUGIN.format(name="mine", top=edit, body="k = helper.K"))
    bench.process("plugins=[mine.py]", "method=mine", ONE_TASK, status=1)
    assert "the worker's code is not the job's" in bench.table.status.item()
