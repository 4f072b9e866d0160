"""Whatever interrupts training, resuming ends with the weights of an uninterrupted run."""

import json
import os
import resource
import signal
import subprocess
import time
from pathlib import Path

import pytest

from support import HOME, command, metrics, refusal, run, training_rows, weights, write_jsonl

MPIRUN = [HOME / "env" / "bin" / "mpirun", "-n", "2"]
STEPS = 120


@pytest.fixture
def long_run(tiny):
    return [*tiny, "--max-steps", STEPS, "--threads", 2]


def start_training(arguments, launcher=()):
    """Returns once the run is well under way, and saving after every step."""
    process = subprocess.Popen(
        [*launcher, *command(*arguments, "--out", "out", "--save-minutes", 1e-9)],
        stderr=subprocess.PIPE,
        text=True,
    )
    while not Path("out/metrics.jsonl").exists() or len(metrics("out")) < 5:
        assert process.poll() is None, process.stderr.read()
        time.sleep(0.002)
    return process


@pytest.mark.parametrize("cause", [signal.SIGKILL, signal.SIGINT, signal.SIGTERM])
def test_resuming_after_a_signal_gives_the_same_weights(long_run, cause):
    run(*long_run, "--out", "uninterrupted")
    with start_training(long_run) as process:
        process.send_signal(cause)
        log = process.communicate()[1]
    assert process.returncode != 0
    assert metrics("out")[-1]["step"] < STEPS
    assert cause == signal.SIGKILL or "is saved" in log
    run("train", "data.jsonl", "--out", "out", "--resume", "--threads", 2)
    assert weights("out") == weights("uninterrupted")


def test_each_pause_saves_a_model(long_run):
    run(*long_run, "--out", "uninterrupted")
    for step in (1, 2):
        assert (
            f"continues) at step {step};"
            in run(*long_run, "--out", "out", "--resume", "--pause-after", 1e-9).stderr
        )
        assert json.loads(run("info", "--model", "out", "--json").stdout)["steps"] == step
    run(*long_run, "--out", "out", "--resume")
    assert weights("out") == weights("uninterrupted")


def test_a_full_disk_keeps_the_last_checkpoint(long_run):
    run(*long_run, "--out", "out", "--pause-after", 1e-9)
    before = {file.name: file.read_bytes() for file in Path("out").iterdir()}

    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (50_000, 50_000))

    assert "cannot write out/checkpoint" in refusal(
        *long_run, "--out", "out", "--resume", preexec_fn=limit
    )
    assert {file.name: file.read_bytes() for file in Path("out").iterdir()} == before


@pytest.mark.parametrize("saving", [[], ["--save-minutes", 1e-9]])
def test_divergence_keeps_the_last_good_checkpoint(long_run, saving):
    write_jsonl("recipe.json", [{"rate": 1e30, "batch": 4}])
    assert "diverged" in refusal(*long_run, "--out", "out", *saving)
    assert metrics("out") == []
    assert not Path("out/weights.safetensors").exists()
    assert "diverged" in refusal(*long_run, "--out", "out", "--resume")


def test_a_model_is_replaced_only_when_asked(tiny):
    short = [*tiny, "--out", "out", "--max-steps", 2]
    run(*short)
    first = weights("out")
    assert "--overwrite" in refusal(*short)
    Path("out/checkpoint.safetensors").unlink()
    assert "--overwrite" in refusal(*short)
    assert "--overwrite" in refusal(*short, "--resume")
    assert "gone.json" in refusal(*short, "--overwrite", "--dev", "gone.json")
    assert weights("out") == first
    run(*short, "--overwrite", "--seed", 2)
    assert weights("out") != first


def test_two_runs_cannot_share_a_directory(tiny):
    with start_training([*tiny, "--max-steps", 10**9]) as process:
        try:
            assert "another run" in refusal(*tiny, "--out", "out", "--overwrite")
        finally:
            process.kill()


def test_resuming_with_changed_settings_is_refused(tiny):
    run(*tiny, "--out", "out", "--max-steps", 2)
    resume = ["train", "data.jsonl", "--out", "out", "--resume"]
    assert "another seed" in refusal(*resume, "--seed", 2)
    assert "another preset" in refusal(*resume, "--preset", "bidaf")
    assert "another recipe" in refusal(*resume, "--recipe", "paper-a")
    assert "finished at step 4" in run(*resume, "--max-steps", 4).stderr
    write_jsonl("data.jsonl", training_rows(59))
    assert "another training set" in refusal(*resume)
    checkpoint = Path("out/checkpoint.safetensors")
    checkpoint.write_bytes(checkpoint.read_bytes()[:-1])
    assert "checkpoint.safetensors is damaged" in refusal(*resume)


def test_two_ranks_match_one(tiny):
    run(*tiny, "--out", "one", "--max-steps", 10, "--threads", 1)
    subprocess.run(
        [*MPIRUN, *command(*tiny, "--out", "two", "--max-steps", 10)], check=True, timeout=300
    )
    assert [row["loss"] for row in metrics("two")] == pytest.approx(
        [row["loss"] for row in metrics("one")], abs=1e-3
    )


def list_descendants(pid):
    children = [
        int(child) for child in Path(f"/proc/{pid}/task/{pid}/children").read_text().split()
    ]
    return children + [descendant for child in children for descendant in list_descendants(child)]


def test_a_dead_rank_ends_the_job(tiny):
    arguments = [*tiny, "--max-steps", STEPS, "--threads", 1]
    subprocess.run(
        [*MPIRUN, *command(*arguments, "--out", "uninterrupted")], check=True, timeout=300
    )
    with start_training(arguments, MPIRUN) as job:
        os.kill(list_descendants(job.pid)[-1], signal.SIGKILL)
        job.communicate(timeout=60)
    assert job.returncode != 0
    assert metrics("out")[-1]["step"] < STEPS
    subprocess.run(
        [*MPIRUN, *command(*arguments, "--out", "out", "--resume")], check=True, timeout=300
    )
    assert weights("out") == weights("uninterrupted")
