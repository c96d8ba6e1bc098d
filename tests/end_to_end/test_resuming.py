"""A real study, killed in several ways, must end with the scores of one that was left alone."""

import os
import resource
import signal

import psutil
import pytest
from forked import Forked
from support import (
    NO_YARDSTICKS,
    all_runs,
    all_trials,
    assert_nothing_running,
    call,
    finish,
    results_of,
    stores_in,
    wait_for,
)

pytestmark = pytest.mark.usefixtures("blank_pictures")
STUDY = ["--study", "lrt_transformer", "--data", "demo", "--set", "steps=30", "--json"]
STUDY += ["--set", "width=8", "--set", "batch_size=16", "--set", "checks=2", "--set", "members=1"]
STUDY += ["--set", "search.layers=[1, 2]", "--set", "search.bars=[1, 2, 3, 4]"]
STUDY += ["--set", "trial_steps=2", "--set", "folds=[]", *NO_YARDSTICKS]
WHOLE = [*STUDY, "--trials", 4, "--seeds", 3]
FULL_DISK = {resource.RLIMIT_FSIZE: 2**16}  # writes past this size fail in the same way


def scores_of(run):
    return [metric for metric in run.data.metrics.items() if metric[0] != "training_seconds"]


def counted(out):
    """Every run that counts, with all that it scored."""
    runs = [r for r in all_runs(stores_in(out)) if r.data.tags["phase"] in ("search", "final")]
    return sorted(
        (r.info.run_name, r.data.tags["outcome"], sorted(scores_of(r)))
        for r in runs
        if r.info.status == "FINISHED"
    )


@pytest.fixture(scope="module")
def undisturbed(new_out):
    out = new_out()
    results = results_of(call("tune", *WHOLE, "--out", out, "--jobs", 0))
    assert len(counted(out)) == 7
    return results["results"][0]["scores"], counted(out)


def wait_for_a_new_run(stores, job):
    """Until an attempt that was not there before has begun, at a job whose key ends so."""
    before = {trial.user_attrs["run_id"] for trial in all_trials(stores)}

    def begun():
        running = [t.user_attrs for t in all_trials(stores) if not t.state.is_finished()]
        return any(f["run_id"] not in before and f["job"].endswith(job) for f in running)

    wait_for(begun)


def test_a_study_that_is_killed_again_and_again_ends_the_same(undisturbed, tmp_path):
    command = [*WHOLE, "--out", tmp_path, "--jobs"]
    stores = stores_in(tmp_path)

    process = Forked("tune", *command, 0)  # while it creates its databases
    wait_for((tmp_path / "locks").exists)
    os.killpg(process.pid, signal.SIGKILL)
    finish(process)

    process = Forked("tune", *command, 1)  # the command alone, in the search
    wait_for((tmp_path / "optuna.db").exists)
    wait_for_a_new_run(stores, "trial-1")
    workers = psutil.Process(process.pid).children()
    process.kill()
    finish(process)
    wait_for(lambda: all(map(has_ended, workers)), seconds=10)
    assert counted(tmp_path)

    full = finish(Forked("tune", *command, 0, limits=FULL_DISK))
    assert full.returncode == 1
    assert "free space" in full.stderr.splitlines()[-1]
    assert "Traceback" not in full.stderr

    process = Forked("tune", *command, 1)  # its worker, and it goes on; then Ctrl-C
    wait_for_a_new_run(stores, "trial-3")
    for worker in psutil.Process(process.pid).children():
        worker.kill()
    wait_for_a_new_run(stores, "-seed-1")
    os.killpg(process.pid, signal.SIGINT)
    stopped = finish(process)
    assert (stopped.returncode, "Traceback" in stopped.stderr) == (130, False)
    assert_nothing_running(stores)

    results = results_of(call("tune", *command, 0))
    assert (results["results"][0]["scores"], counted(tmp_path)) == undisturbed
    assert sum(r.info.status == "KILLED" for r in all_runs(stores)) >= 3
    assert_nothing_running(stores)


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_more_trials_and_seeds_extend_a_study(undisturbed, new_out):
    out = new_out()
    first = results_of(call("tune", *STUDY, "--trials", 2, "--seeds", 1, "--out", out, "--jobs", 0))
    second = results_of(call("tune", *WHOLE, "--out", out, "--jobs", 0))
    assert first["run_id"] == second["run_id"]
    assert second["results"][0]["scores"] == undisturbed[0]
    assert sum(name.startswith("trial") for name, *_ in counted(out)) == 4
