"""Warning of a rewritten line that looks more like another line of the original than like its own."""

from collections.abc import Iterator

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer

from parmex_files.text import normalise

from .pairing import Topic

# The gastronomy corpus's known faults are all above 0.5, and only six of its other lines pass this margin.
MARGIN = 0.3
# A slip moves a line a little. Looking only this far keeps the time linear in the length of a document.
WINDOW = 200


def misplaced_lines(topic: Topic) -> Iterator[str]:
    vectoriser = TfidfVectorizer(analyzer="char_wb", ngram_range=(3, 4), preprocessor=normalise, sublinear_tf=True)
    originals = vectoriser.fit_transform(topic.original)
    for rewrite in topic.rewrites:
        sources: dict[int, list[int]] = {}
        for i, j in rewrite.links:
            sources.setdefault(j, []).append(i)
        vectors = vectoriser.transform(rewrite.lines)
        blocks: dict[int, list[int]] = {}
        for j in sorted(sources):
            blocks.setdefault(sources[j][0] // WINDOW, []).append(j)
        for block, members in blocks.items():
            near = set(range(max(0, block - 1) * WINDOW, min((block + 2) * WINDOW, len(topic.original))))
            lines = np.array(sorted(near.union(*(sources[j] for j in members))))
            for j, similarity in zip(members, (vectors[members] @ originals[lines].T).toarray()):
                if similarity.max() - similarity[np.searchsorted(lines, sources[j])].max() > MARGIN:
                    yield (
                        f"{rewrite.name}, line {j + 1}: it looks more like line {lines[similarity.argmax()] + 1} "
                        f"of the original than like line {sources[j][0] + 1}."
                    )
