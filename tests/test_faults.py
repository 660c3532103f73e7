"""Crashes, hangs, signals and rivals: nothing that finished is lost."""

import os
import signal
import subprocess
import sys
import time
from functools import partial

import psutil
import pytest

from da_bench.core import memory
from da_bench.datasets.dataset import Domain
from da_bench.execution.processes import FAMILY_VARIABLE, kill_family
from tests.conftest import ONE_TASK

WINDOWS = sys.platform == "win32"
posix_only = pytest.mark.skipif(WINDOWS, reason="Windows has no fork and no process groups")
linux_only = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's /proc and limits")
#: How a worker that was killed is reported. psutil kills with the status 15 on Windows.
KILLED = "exit status 15" if WINDOWS else "signal 9"

UNRULY = """
import os, time
from pathlib import Path
import psutil
from da_bench import register
from da_bench.methods import NN

def unruly(name, act):
    def _fit(self, *data):
        act()
        return NN._fit(self, *data)
    register(name)(type(name, (NN,), {"_fit": _fit, "__module__": __name__}))

unruly("raises", lambda: Path("mended").exists() or 1 / 0)
unruly("exits", lambda: os._exit(3))
unruly("crashes", lambda: psutil.Process().kill())
unruly("hangs", lambda: time.sleep(600))
unruly("spins", lambda: sum(range(10**12)))
unruly("chatty", lambda: print("hello") or os.write(1, b"world"))
def fork(then):
    if not os.fork():
        os.setsid()
        Path(f"orphan_{os.getpid()}").touch()
        time.sleep(600)
    while len(list(Path().glob("orphan_*"))) < 1:
        time.sleep(0.01)
    then()

unruly("forks_and_hangs", lambda: fork(lambda: time.sleep(600)))
unruly("forks_and_dies", lambda: fork(lambda: os._exit(3)))
unruly("counts_threads", lambda: 1 / (os.environ["VECLIB_MAXIMUM_THREADS"] == "1"))
def lack_memory_at_first(name):
    if not Path(name).exists():
        Path(name).touch()
        raise MemoryError

unruly("crowded_out", lambda: lack_memory_at_first("tried"))
unruly("too_large", lambda: bytes(2**60))
unruly("slow", lambda: time.sleep(0.5))
"""


@pytest.fixture
def plugins(bench):
    return f"plugins=[{bench.write('unruly.py', UNRULY)}]"


def statuses(bench):
    return dict(zip(bench.table.method, bench.table.status, strict=True))


def test_a_job_that_lacked_memory_beside_others_is_tried_again_alone(bench, plugins):
    bench.process(plugins, "method=crowded_out,too_large", ONE_TASK, "n_jobs=2", status=1)
    found = statuses(bench)
    assert found["crowded_out"] == "ok" and "MemoryError" in found["too_large"]


def test_a_failure_is_recorded_and_retried(bench, plugins):
    words = plugins, "method=raises,nn", ONE_TASK
    bench.process(*words, status=1)
    assert statuses(bench) == {"nn": "ok", "raises": "failed: ZeroDivisionError: division by zero"}
    assert "ZeroDivisionError" in bench.markdown and "Traceback" not in bench.err
    bench.write("mended", "")
    assert "1 stored, 1 to run" in bench.process(*words).err


@pytest.mark.parametrize("n_jobs", [1, 2])
def test_a_dead_or_hanging_worker_costs_one_job(bench, plugins, n_jobs):
    methods = "method=exits,nn,crashes,hangs,chatty,spins,counts_threads"
    bench.process(plugins, methods, ONE_TASK, "timeout=2", f"n_jobs={n_jobs}", status=1)
    found = statuses(bench)
    assert {found[name] for name in ("nn", "chatty", "counts_threads")} == {"ok"}
    assert found["hangs"] == found["spins"] == "failed: timed out after 2 s"
    assert "exit status 3" in found["exits"] and KILLED in found["crashes"]


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def is_gone(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@posix_only
def test_a_method_that_forks_is_stopped_with_its_children(bench, plugins):
    methods = "method=forks_and_hangs,forks_and_dies"
    bench.process(plugins, methods, ONE_TASK, "timeout=2", "n_jobs=1", status=1)
    assert "timed out" in statuses(bench)["forks_and_hangs"]
    assert "exit status 3" in statuses(bench)["forks_and_dies"]
    children = [int(path.name.removeprefix("orphan_")) for path in bench.folder.glob("orphan_*")]
    assert children
    wait_until(
        lambda: all(not psutil.pid_exists(p) or is_gone(psutil.Process(p)) for p in children)
    )


def press_ctrl_c(run):
    os.killpg(run.pid, signal.SIGINT)


def kill_the_group(run):
    os.killpg(run.pid, signal.SIGKILL)


def kill_the_parent(run):
    run.kill()


@pytest.mark.parametrize(
    ("stop", "finished"),
    [
        pytest.param(press_ctrl_c, 0, marks=posix_only),
        pytest.param(press_ctrl_c, 3, marks=posix_only),
        pytest.param(kill_the_group, 5, marks=posix_only),
        (kill_the_parent, 1),
    ],
)
def test_an_interrupted_run_resumes_to_the_same_table(bench, plugins, stop, finished):
    def listen():  # a shell ignores Ctrl-C in what it runs in the background
        signal.signal(signal.SIGINT, signal.default_int_handler)

    words = plugins, "method=slow", "n_jobs=2"
    options = {} if WINDOWS else {"start_new_session": True, "preexec_fn": listen}
    with bench.start(*words, **options) as run:
        family = partial(psutil.Process(run.pid).children, recursive=True)
        wait_until(lambda: len(family()) >= 2 and len(bench.records) >= finished)
        workers, before = family(), len(bench.records)
        stop(run)
        run.wait(60)
        if stop is press_ctrl_c:
            assert run.returncode == 130 and all(map(is_gone, workers))
            assert "Traceback" not in run.stderr.read()
    wait_until(lambda: all(map(is_gone, workers)))
    kept = bench.records
    assert before <= len(kept) == len(list(bench.output.glob("records/*.json"))) < 12
    assert all(record.ok for record in kept)
    assert f"{len(kept)} stored" in bench.process(*words).err
    assert (bench.table.accuracy == bench.table.source_only_accuracy).tolist() == [True] * 12


def test_two_runs_share_an_output_directory(bench):
    runs = [bench.start(f"method=nn,{method}", "n_jobs=1") for method in ("pca", "tca")]
    assert ["error" in run.communicate()[1] or run.returncode for run in runs] == [0, 0]
    assert bench.table.method.value_counts().to_dict() == {"nn": 12, "pca": 12, "tca": 12}


@pytest.mark.parametrize(
    "damage",
    [
        lambda text: text[:200],
        lambda text: "[]",
        lambda text: text.replace('"accuracy":', '"accuracy":1'),
    ],
)
def test_a_damaged_record_is_named_and_recomputed(bench, damage):
    expected = bench("method=nn", ONE_TASK).table.accuracy.item()
    (path,) = bench.output.glob("records/*.json")
    path.write_text(damage(path.read_text("utf-8")), "utf-8")
    bench("method=nn", ONE_TASK)
    assert path.name in bench.err and "1 to run" in bench.err
    assert bench.table.accuracy.item() == expected


@pytest.mark.parametrize("folder", ["a_file/results", pytest.param("/proc/self", marks=linux_only)])
def test_an_unwritable_directory_is_refused_before_any_work(bench, folder):
    bench.write("a_file", "")
    bench.output = bench.folder / folder
    assert f"cannot write to {bench.output}" in bench.refuses("method=nn")


@linux_only
def test_refusals_under_a_real_memory_cap(bench):
    import resource

    def cap():
        resource.setrlimit(resource.RLIMIT_AS, (3 * 2**30, 3 * 2**30))

    maker = (
        "from da_bench import register_dataset\nfrom da_bench.testing import make_shifted\n"
        "@register_dataset('large')\ndef large():\n"
        "    Xs, ys, Xt, yt = make_shifted(10_000, 10_000)\n"
        "    return {'a': (Xs, ys), 'b': (Xt, yt)}\n"
    )
    words = f"plugins=[{bench.write('large.py', maker)}]", "dataset=large", "tasks=[a:b]"
    bench.process(*words, "method=artl,jda", status=1, preexec_fn=cap)
    assert "set n_landmarks" in statuses(bench)["artl"] and statuses(bench)["jda"] == "ok"
    bench.process(*words, "seed=range(0,10000000000)", status=2, preexec_fn=cap)
    assert "more than 100,000 jobs" in bench.err


@pytest.fixture
def cluster(tmp_path_factory):
    """A scheduler and a worker on loopback, started as the docs show, in another folder."""
    from distributed import Client

    folder, started = tmp_path_factory.mktemp("cluster"), []
    common = ["--host", "127.0.0.1", "--scheduler-file", "scheduler.json", "--no-dashboard"]
    common += ["--dashboard-address", "127.0.0.1:0"]
    options = {"cwd": folder, "stderr": subprocess.DEVNULL, "start_new_session": True}
    family, path = folder.as_posix(), os.pathsep.join(map(os.path.abspath, sys.path))
    options["env"] = {**os.environ, "PYTHONPATH": path, FAMILY_VARIABLE: family}

    def start(*command):
        started.append(
            subprocess.Popen([sys.executable, "-m", "dask", *command, *common], **options)
        )

    try:
        start("scheduler", "--port", "0")
        with Client(scheduler_file=folder / "scheduler.json", timeout=60) as client:

            def add_worker():
                start("worker", "--nworkers", "1", "--nthreads", "1")
                client.wait_for_workers(len(started) - 1, timeout=60)

            client.add_worker = add_worker
            add_worker()
            yield client
    finally:
        for process in started:
            kill_family(psutil.Process(process.pid), family)
            process.wait()


def test_a_dask_worker_that_joins_late_gets_jobs(bench, cluster):
    """No job ends until two processes have each begun one."""
    meet = """
def meet():
    here = Path(__file__).parent
    (here / f"began_{os.getpid()}").touch()
    while len(list(here.glob("began_*"))) < 2:
        time.sleep(0.02)

unruly("meets", meet)
"""
    words = f"plugins=[{bench.write('meets.py', UNRULY + meet)}]", "method=meets", "timeout=120"
    with bench.start(*words, "backend=dask", f"backend.address={cluster.scheduler.address}") as run:
        wait_until(lambda: list(bench.folder.glob("began_*")))
        cluster.add_worker()
        assert run.wait(300) == 0
    assert bench.table.status.tolist() == ["ok"] * 12


def test_a_dask_cluster_gives_the_local_results(bench, plugins, cluster):
    cluster.add_worker()
    words = plugins, "method=stjml,chatty"
    local = {record.key: record.predictions for record in bench.process(*words).records}
    bench.output = bench.folder / "remote"
    remote = "backend=dask", f"backend.address={cluster.scheduler.address}"

    def count_arrivals():
        def arrive(self, state):
            Domain.arrivals += 1
            vars(self).update(state)

        Domain.arrivals, Domain.__setstate__ = 0, arrive

    cluster.run(count_arrivals)
    bench.process(*words, *remote)
    assert {record.key: record.predictions for record in bench.records} == local

    assert set(cluster.run(lambda: Domain.arrivals).values()) == {4}  # for 24 jobs

    bench.process(plugins, "method=crashes,hangs,nn", ONE_TASK, "timeout=2", *remote, status=1)
    assert statuses(bench)["nn"] == "ok" and KILLED in statuses(bench)["crashes"]
    assert set(cluster.run(lambda: len(psutil.Process().children())).values()) == {0}


def test_dask_without_an_address_starts_its_own_workers(bench):
    bench.process("backend=dask", "method=nn", "n_jobs=1")
    assert (bench.table.accuracy == bench.table.source_only_accuracy).tolist() == [True] * 12


@pytest.mark.parametrize(
    ("membership", "file"),
    [
        ("4:cpu,memory:/slurm/job/step", "memory/slurm/job/memory.limit_in_bytes"),
        ("0::/slurm/job/step", "slurm/job/memory.max"),
    ],
)
def test_the_limit_of_a_control_group_is_found(bench, monkeypatch, membership, file):
    bench.write(file, "12345\n")
    monkeypatch.setattr(memory, "_CGROUP", bench.folder)
    monkeypatch.setattr(memory, "_OWN_GROUPS", bench.write("cgroup", f"1:pids:/\n{membership}\n"))
    assert list(memory._control_group_limits()) == [12345]
