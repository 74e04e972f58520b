import errno
import multiprocessing
import os
import signal
import subprocess
import sys

import numpy as np
import pytest
import torch

from parmex_baselines.runtime import SharedJudge, stored_vectors, workers

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="workers are forked")
FIRST, SECOND = np.arange(101), 1000 * np.arange(101)
WAITING = """
import time, numpy, torch
from parmex_baselines.runtime import SharedJudge
torch.set_num_threads(2)
shared = SharedJudge(numpy.add, lambda _: numpy.add)
try:
    with shared.with_workers():
        shared(numpy.arange(50), numpy.arange(50))
        time.sleep(1)
        print("ready", flush=True)
        time.sleep(600)
except KeyboardInterrupt:
    pass
"""


@pytest.fixture(autouse=True)
def two_cores_and_no_worker_left(monkeypatch):
    monkeypatch.setattr(torch, "get_num_threads", lambda: 2)
    before = set(multiprocessing.active_children())
    yield
    assert set(multiprocessing.active_children()) <= before


def judged(in_workers, here=np.add):
    shared = SharedJudge(here, lambda _: in_workers)
    with shared.with_workers():
        return shared(FIRST, SECOND)


def test_workers_answer_in_order():
    assert (judged(np.add, here=np.subtract) == FIRST + SECOND).all()


def test_new_workers_take_over_so_that_copied_memory_is_freed(monkeypatch):
    monkeypatch.setattr(workers, "PAIRS_OF_A_POOL", 2 * len(FIRST))
    shared, alive = SharedJudge(np.subtract, lambda _: np.add), []
    others = set(multiprocessing.active_children())
    with shared.with_workers():
        for _ in range(5):
            assert (shared(FIRST, SECOND) == FIRST + SECOND).all()
            alive.append(set(multiprocessing.active_children()) - others)
    assert alive[0] == alive[1] and alive[2] == alive[3]
    assert list(map(len, alive)) == [2] * 5 and len(set().union(*alive)) == 6


def test_the_pairs_of_a_killed_worker_are_judged_here(caplog):
    assert (judged(lambda *_: os.kill(os.getpid(), signal.SIGKILL)) == FIRST + SECOND).all()
    assert "goes on with one core" in caplog.text


def test_so_are_those_of_one_that_cannot_start(monkeypatch):
    def refuse():
        raise OSError(errno.ENOMEM, "Cannot allocate memory")

    forks = iter([os.fork, refuse])
    monkeypatch.setattr(os, "fork", lambda: next(forks)())
    assert (judged(np.subtract) == FIRST + SECOND).all()


def test_another_pools_worker_judges_alone():
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert (pool.apply(judged, (np.subtract,)) == FIRST + SECOND).all()


def test_workers_read_stored_vectors_at_once():
    matrices = [np.full((3, 700), place) for place in FIRST]
    with stored_vectors(lambda _: matrices, [3] * len(matrices), 700, "float16") as rows:
        found = judged(lambda places, _: np.array([np.mean([rows(place) for _ in range(50)]) for place in places]))
    assert (found == FIRST).all()


@pytest.mark.parametrize(("send", "sent"), [(os.kill, signal.SIGKILL), (os.killpg, signal.SIGINT)])
def test_workers_end_quietly_with_their_job(send, sent):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    handler = "import signal; signal.signal(signal.SIGINT, signal.default_int_handler)"  # a background job ignores it
    job = subprocess.Popen([sys.executable, "-c", handler + WAITING], start_new_session=True, **pipes)
    assert job.stdout.readline() == "ready\n"
    send(job.pid, sent)
    assert "Traceback" not in job.communicate(timeout=60)[1]  # the pipes stay open while any worker lives
