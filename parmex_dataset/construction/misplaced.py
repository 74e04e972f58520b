"""Warning of a rewritten line that looks more like another line of the original than like its own."""

from collections.abc import Iterator

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer

from parmex_files.text import normalise

from .sentences import RewrittenDocument, Topic

# The gastronomy corpus's known faults are all above 0.5, and only six of its other lines pass this margin.
MARGIN = 0.3
# A slip moves a line a little. Looking only this far keeps the time linear in the length of a document.
WINDOW = 200


def _sources(rewrite: RewrittenDocument) -> dict[int, list[int]]:
    """For each linked line of the rewrite, the lines of the original that it comes from."""
    sources: dict[int, list[int]] = {}
    for source, line in rewrite.links:
        sources.setdefault(line, []).append(source)
    return sources


def _by_window(sources: dict[int, list[int]]) -> dict[int, list[int]]:
    """The rewrite's lines, by the window of the original that holds their first source."""
    windows: dict[int, list[int]] = {}
    for line in sorted(sources):
        windows.setdefault(sources[line][0] // WINDOW, []).append(line)
    return windows


def _lines_near(window: int, size: int) -> range:
    start = max(0, window - 1) * WINDOW
    end = min((window + 2) * WINDOW, size)
    return range(start, end)


def misplaced_lines(topic: Topic) -> Iterator[str]:
    vectoriser = TfidfVectorizer(analyzer="char_wb", ngram_range=(3, 4), preprocessor=normalise, sublinear_tf=True)
    originals = vectoriser.fit_transform(topic.original)
    for rewrite in topic.rewrites:
        sources = _sources(rewrite)
        vectors = vectoriser.transform(rewrite.lines)
        for window, lines in _by_window(sources).items():
            near = set(_lines_near(window, len(topic.original)))
            for line in lines:
                near.update(sources[line])
            candidates = np.array(sorted(near))
            similarities = (vectors[lines] @ originals[candidates].T).toarray()
            for line, similarity in zip(lines, similarities):
                to_sources = similarity[np.searchsorted(candidates, sources[line])]
                if similarity.max() - to_sources.max() > MARGIN:
                    closest = candidates[similarity.argmax()]
                    yield (
                        f"{rewrite.name}, line {line + 1}: it looks more like line {closest + 1} "
                        f"of the original than like line {sources[line][0] + 1}."
                    )
