"""Long streams of questions, drafted in worker processes."""

import os
import select
import signal
import subprocess
import sys
import time
from contextlib import closing
from dataclasses import replace

import pytest

from model.drafting import workers
from model.drafting.rules import REFUSED_WORDS
from model.drafting.steps import Options, draft_batch
from tests.fakes import ROOT, samples


def draft_and_sign(generator, questions):
    made = draft_batch(generator, questions, Options(REFUSED_WORDS))
    return os.getpid(), [replace(s, milliseconds=0, vector=s.vector.tolist()) for s in made]


def wait_for_a_worker(pool):
    pool.run(draft_and_sign, samples()[:1])
    while pool.idle.empty():
        assert not pool.started[0].death()
        time.sleep(0.05)


@pytest.fixture
def pool(drafter, monkeypatch):
    monkeypatch.setattr(workers, "BATCHES_FIRST", 0)
    with closing(workers.Workers(drafter.generator, drafter.folder, 1)) as pool:
        wait_for_a_worker(pool)
        yield pool


def test_a_worker_drafts_as_its_parent_does_and_its_death_loses_nothing(pool):
    worker = pool.started[0].process
    pid, theirs = pool.run(draft_and_sign, samples()[:6])
    assert pid == worker.pid
    worker.kill()
    assert pool.run(draft_and_sign, samples()[:6]) == (os.getpid(), theirs)


def test_only_a_long_stream_starts_processes_and_none_outlasts_it(drafter, monkeypatch):
    started, start = [], subprocess.Popen
    monkeypatch.setattr(
        subprocess, "Popen", lambda *a, **k: started.append(start(*a, **k)) or started[-1]
    )
    monkeypatch.setattr(drafter.generator, "batch_size", 2)
    monkeypatch.setattr(drafter.generator, "workers", 2)
    short = [s.titles for _, s in drafter.suggest(samples()[: 2 * workers.BATCHES_FIRST])]
    assert not started
    long = list(drafter.suggest(samples()))
    assert [q for q, _ in long] == samples() and [s.titles for _, s in long[: len(short)]] == short
    assert len(started) == 1 and started[0].poll() is not None


@pytest.mark.skipif(not hasattr(os, "pidfd_open"), reason="needs Linux")
def test_a_worker_ends_when_its_parent_is_killed():
    script = """
from tests.test_workers import *
from model.drafting.drafter import Drafter
workers.BATCHES_FIRST = 0
drafter = Drafter(device="cpu")
pool = workers.Workers(drafter.generator, drafter.folder, 1)
wait_for_a_worker(pool)
print(pool.started[0].process.pid, flush=True)
time.sleep(600)
"""
    with subprocess.Popen(
        [sys.executable, "-c", script], cwd=ROOT, stdout=subprocess.PIPE
    ) as parent:
        worker = os.pidfd_open(int(parent.stdout.readline()))
        parent.send_signal(signal.SIGKILL)
    ended, _, _ = select.select([worker], [], [], 60)
    os.close(worker)
    assert ended
