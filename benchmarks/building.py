"""`build` with sampled negatives, on the gastronomy documents and on copies made ten times as long."""

import logging
import tempfile
from pathlib import Path

from measuring import alone, peak_megabytes, processor, seconds
from parmex_dataset import build
from parmex_dataset.benchmark import gastronomy, sources


def write_documents(root, times):
    for topic in gastronomy.topics(sources.fetch(("gastronomy",))["gastronomy"]):
        for level in ("low", "high"):
            (root / topic.name / level).mkdir(parents=True)

        def write(name, lines, folder=root / topic.name):
            text = "".join(f"{line} copia{copy}\n" for copy in range(times) for line in lines)
            (folder / name).write_text(text, encoding="utf-8")

        write("original.txt", topic.original)
        for rewrite in topic.rewrites:
            level = "low" if rewrite.level == "low" and len(rewrite.lines) == len(topic.original) else "high"
            write(f"{level}/{rewrite.name}.txt", rewrite.lines)
            if level == "high":
                sizes = len(topic.original), len(rewrite.lines)
                links = (
                    f"{i + 1 + c * sizes[0]}: {j + 1 + c * sizes[1]}\n" for c in range(times) for i, j in rewrite.links
                )
                (root / topic.name / level / f"{rewrite.name}.align").write_text("".join(links))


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
        (time, pairs, before), peak = alone(measure, times)
        print(f"{times} times: {pairs:,} pairs, {time:.1f} s, {peak:.0f} MB ({peak - before:.0f} over the start)")
