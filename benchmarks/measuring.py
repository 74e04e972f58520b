"""What the benchmarks share: timing, peak memory, the machine's name, and made-up text."""

import multiprocessing
import os
import platform
import random
import re
import resource
import sys
import time
from concurrent.futures import ProcessPoolExecutor, wait
from contextlib import suppress
from pathlib import Path

MINILM = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"


def seconds(function, *args, **kwargs):
    start = time.perf_counter()
    result = function(*args, **kwargs)
    return time.perf_counter() - start, result


def peak_megabytes():
    status = Path("/proc/self/status")
    if status.exists() and (own := re.search(r"VmHWM:\s*(\d+)", status.read_text())):
        return int(own[1]) / 1e3  # getrusage would count the parent's peak too
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)


def _megabytes_with_workers(pid):
    """Linux's proportional sizes count once what the processes share. Without workers, the peak is known exactly."""
    with suppress(OSError, TypeError):  # not Linux, or one has just ended
        if workers := Path(f"/proc/{pid}/task/{pid}/children").read_text().split():
            sizes = (Path(f"/proc/{own}/smaps_rollup").read_text() for own in (pid, *workers))
            return sum(int(re.search(r"Pss:\s*(\d+)", own)[1]) for own in sizes) / 1e3
    return 0


def _with_peak(function, *args):
    return function(*args), peak_megabytes()


def alone(function, *args):
    """The function's result and peak memory, from a fresh process, so that no cache is warm."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        pid, job, sampled = pool.submit(os.getpid).result(), pool.submit(_with_peak, function, *args), 0
        while not wait([job], timeout=2).done:
            sampled = max(sampled, _megabytes_with_workers(pid))
        result, peak = job.result()
        return result, max(peak, sampled)


def processor():
    info = Path("/proc/cpuinfo")
    text = info.read_text() if info.exists() else ""
    name = re.search(r"model name\s*: (.*)", text)
    flags = [flag for flag in ("avx2", "avx512_vnni", "avx512_bf16", "amx_bf16") if flag in text]
    return f"{name[1] if name else platform.processor()}, {multiprocessing.cpu_count()} cores, {' '.join(flags)}"


def made_up_sentences(count, length=10, seed=0):
    """Distinct strings of Spanish words from the sample's documents."""
    from parmex_dataset.benchmark.configs import SAMPLE_DOCUMENTS

    text = " ".join(path.read_text(encoding="utf-8") for path in sorted(SAMPLE_DOCUMENTS.rglob("*.txt")))
    words, rng = re.findall(r"[^\W\d]+", text.lower()), random.Random(seed)
    return [" ".join(rng.choices(words, k=length)) for _ in range(count)]
