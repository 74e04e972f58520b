"""`build` with sampled negatives, on the gastronomy documents and on copies made ten times as long."""

import logging
import tempfile
from pathlib import Path

from measuring import alone, peak_megabytes, processor, seconds
from parmex_dataset import build
from parmex_dataset.benchmark import gastronomy, sources


def write_copies(path, lines, times):
    copied = []
    for copy in range(times):
        copied += [f"{line} copia{copy}\n" for line in lines]
    path.write_text("".join(copied), encoding="utf-8")


def write_links(path, original, rewrite, times):
    links = []
    for copy in range(times):
        original_start = 1 + copy * len(original)
        rewrite_start = 1 + copy * len(rewrite.lines)
        for original_line, rewrite_line in rewrite.links:
            links.append(f"{original_start + original_line}: {rewrite_start + rewrite_line}\n")
    path.write_text("".join(links))


def write_documents(root, times):
    for topic in gastronomy.topics(sources.fetch(("gastronomy",))["gastronomy"]):
        folder = root / topic.name
        for level in ("low", "high"):
            (folder / level).mkdir(parents=True)
        write_copies(folder / "original.txt", topic.original, times)
        for rewrite in topic.rewrites:
            if rewrite.level == "low" and len(rewrite.lines) == len(topic.original):
                write_copies(folder / "low" / f"{rewrite.name}.txt", rewrite.lines, times)
            else:
                write_copies(folder / "high" / f"{rewrite.name}.txt", rewrite.lines, times)
                write_links(folder / "high" / f"{rewrite.name}.align", topic.original, rewrite, times)


def measure(times):
    logging.getLogger("parmex").setLevel(logging.ERROR)
    with tempfile.TemporaryDirectory() as folder:
        write_documents(Path(folder, "documents"), times)
        before = peak_megabytes()
        time, splits = seconds(build, Path(folder, "documents"), Path(folder, "corpus"), negatives=4)
    return time, sum(splits.num_rows.values()), before


if __name__ == "__main__":
    print(processor())
    for times in (1, 10):
        measured, peak = alone(measure, times)
        time, pairs, before = measured
        print(f"{times} times: {pairs:,} pairs, {time:.1f} s, {peak:.0f} MB ({peak - before:.0f} over the start)")
