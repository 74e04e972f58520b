"""What every system is: it fits labelled pairs, scores others, and is saved as JSON and safetensors."""

import logging
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np
import pandas as pd

from parmex_dataset.benchmark import CONFIGS
from parmex_files.text import NORMALISATION, identity, normalise
from parmex_metrics import ParmexError, __version__
from parmex_metrics.core import THRESHOLD, Floats, check_share
from parmex_metrics.report import as_frame, revision
from parmex_metrics.support import files

from .. import features
from ..estimators import Array, Estimator
from . import adaptation, cards, contamination, passages, storage
from .comparison import Comparison, Relation, unshared_words
from .inputs import as_sentences, as_training_pairs
from .settings import Settings

logger = logging.getLogger("parmex")
PAIRS_AT_ONCE = 4096
FROZEN = ("encoder", "_inference")  # cached properties
Judge = Callable[[Array, Array], Floats]


class Index(NamedTuple):
    """Sentences made ready for a search. A judge takes the indices of pairs of them."""

    vectors: Array  # of unit length
    judge: Judge
    screen: Judge  # a cheaper one, where the system has any
    wholes: Array | None = None  # the encoder's own vectors, where `vectors` are made from the words'
    with_workers: Callable[[], AbstractContextManager[None]] = nullcontext  # within it, `screen` may use several cores


@dataclass(frozen=True)
class Context:
    """What training may know beyond its pairs."""

    config: str | None = None
    validation: pd.DataFrame | None = None
    held_out: frozenset[str] = frozenset()  # identities of the sentences to keep out of any extra data
    checkpoints: Path | None = None

    def without(self, pairs: pd.DataFrame | None) -> Self:
        """The same, with the sentences of these pairs kept out too."""
        sentences = [] if pairs is None else features.sentences_of(pairs)
        return replace(self, held_out=self.held_out.union(map(identity, sentences)))


class System(ABC):
    """A paraphrase detector. `create` makes one to train, and `load` opens a trained one.

    A subclass writes `_fit` and `_score`. Any attribute that is an `Estimator` is saved and loaded for it.

    Args:
        device: cpu, cuda, cuda:1, mps and so on. By default, a GPU if there is one.
        settings: Those of the system, such as `seed`, `model` or `epochs`.

    Raises:
        ParmexError: A setting is unknown or out of range.
    """

    name: ClassVar[str]
    about: ClassVar[cards.About]
    Settings: ClassVar[type[Any]] = Settings
    keeps_case: ClassVar[bool] = False
    _text_answers: ClassVar[tuple[str, ...]] = ()  # what it says of a pair besides the probability

    def __init__(self, *, device: str | None = None, **settings: Any) -> None:
        self.settings = self.Settings.of(self.name, settings)
        self.device = device
        self.trained_on = np.empty(0, np.uint64)
        self.run: dict[str, Any] = {}  # facts of the training run, for the card
        self._feature_names: dict[str, list[str]] = {}
        self._revisions: dict[str, str] = {}  # of each pretrained model
        self._warned = False

    @property
    def model_name(self) -> str | None:
        """The pretrained model behind this system."""
        return getattr(self.settings, "model", None)

    @abstractmethod
    def _fit(self, pairs: pd.DataFrame, context: Context) -> None: ...

    @abstractmethod
    def _score(self, sentences1: list[str], sentences2: list[str]) -> Floats: ...

    def _compare(self, sentence1: str, sentence2: str, threshold: float) -> Comparison:
        probability = float(self._judge([sentence1], [sentence2])[0])
        return Comparison(probability, *unshared_words(normalise(sentence1), normalise(sentence2)))

    def _save_more(self, folder: Path) -> None:  # noqa: B027
        """For weights that are not an `Estimator`."""

    def _load_more(self, folder: Path) -> None:  # noqa: B027
        """The reverse of `_save_more`."""

    def _use_onnx(self) -> None:
        raise ParmexError("The onnx back end is only for align.")

    def _fast(self) -> Self:
        raise ParmexError("--fast is only for meaning and rewrite, whose inference model it leaves out.")

    def _cheapest(self) -> Self:
        """Its fast twin, where it has one."""
        return self

    def _for_bulk(self) -> Self:
        """A twin that gives up a little precision to encode very many texts, where that is what `--fast` asks."""
        return self

    def __getstate__(self) -> dict[str, Any]:
        """A worker loads the frozen models for itself, on its own device, so a system travels light."""
        return {name: value for name, value in vars(self).items() if name not in FROZEN}

    def __copy__(self) -> Self:
        twin = object.__new__(type(self))
        vars(twin).update(vars(self))
        return twin

    def _answers(self, sentences1: list[str], sentences2: list[str], threshold: float) -> Array:
        """Like `score`, but a row for each pair: the probability, then each of `_text_answers`."""
        return np.asarray(self.score(sentences1, sentences2))[:, None]

    def _columns(self, group: str, features: Mapping[str, Any]) -> Array:
        """Named features as a matrix, in the order that training saw, whatever is added or moved in later releases."""
        names = self._feature_names.setdefault(group, list(features))
        if unknown := [name for name in names if name not in features]:
            raise ParmexError(
                f"This {self.name} reads the feature {unknown[0]!r}, which this parmex lacks: upgrade it."
            )
        return np.column_stack([features[name] for name in names])

    def _in_pieces(self, text1: str, text2: str) -> bool:
        """Whether the pair is too long to be judged whole. The first such pair brings a warning."""
        limit = self.run.get("words", passages.SENTENCE_WORDS)
        if not (passages.is_longer(text1, limit) or passages.is_longer(text2, limit)):
            return False
        # Format 1 did not record the length of a user's own texts, which may have been paragraphs.
        known = "words" in self.run or self.run["data"]["config"] in CONFIGS
        if not self._warned:
            logger.warning((passages.WARNING if known else passages.UNKNOWN_LENGTH).format(name=self.name, limit=limit))
            self._warned = True
        return known

    def _judge(
        self,
        texts1: list[str],
        texts2: list[str],
        whole: Callable[[Array], Floats] | None = None,
        of_pieces: passages.Scorer | None = None,
    ) -> Floats:
        """`_score` for sentences, or `whole` given their rows; and longer texts piece by piece."""
        long = np.array(list(map(self._in_pieces, texts1, texts2)), bool)
        rows, results = np.flatnonzero(~long), np.empty(len(long))
        if len(rows):
            results[rows] = whole(rows) if whole else self._score([texts1[n] for n in rows], [texts2[n] for n in rows])
        score = of_pieces or self._score
        results[long] = [passages.probability(score, texts1[n], texts2[n]) for n in np.flatnonzero(long)]
        return self._corrected(results)

    def _corrected(self, probabilities: Floats) -> Floats:
        correction = getattr(self, "correction", None)
        return probabilities if correction is None else correction(adaptation.log_odds(probabilities))

    def _adapt(self, pairs: pd.DataFrame, context: Context, schedule: Mapping[str, Any]) -> None:
        """Learn a little from a few more pairs. Unless a system can do more, it is its threshold that moves."""
        earlier = vars(self).pop("correction", None)
        found = adaptation.log_odds(self.score(*features.sides(pairs)))
        self.correction = adaptation.correction(found[:, None], pairs["label"].to_numpy(bool), earlier)

    def _share_models(self, shared: dict[str, Any]) -> None:  # noqa: B027
        """Let the folds of one system reuse the work of its frozen models, which they keep in `shared`."""

    def _note(self, fact: str) -> None:
        """For the card, and for whoever watches the run."""
        self.run.setdefault("notes", []).append(fact)
        logger.info(fact)

    def _remember(self, pairs: pd.DataFrame) -> None:
        hashes = contamination.pair_hashes(pairs["sentence1"].tolist(), pairs["sentence2"].tolist())
        self.trained_on = np.union1d(self.trained_on, hashes)

    def fit(self, pairs: Any, context: Context | None = None) -> Self:
        """Train, forgetting any earlier training.

        Args:
            pairs: A Dataset or DataFrame with `sentence1`, `sentence2` and `label`.
            context: What `train` and `run` know beyond the pairs, such as a validation split.

        Returns:
            This system.

        Raises:
            ParmexError: A sentence or label is not valid, a label has under two pairs, or a model cannot be loaded.
        """
        frame, context = as_training_pairs(pairs, self.keeps_case), context or Context()
        vars(self).pop("correction", None)
        self.trained_on, self._feature_names = np.empty(0, np.uint64), {}
        self._remember(frame)
        data = {"config": context.config, "revision": revision(as_frame(pairs)), "pairs": len(frame)}
        self.run = {"data": data | {"paraphrases": int(frame["label"].sum())}}
        self.run["words"] = passages.usual_limit(features.sentences_of(frame))
        try:
            self._fit(frame, context)
        except BaseException:
            self.run = {}
            raise
        return self

    def _fit_further(self, pairs: Any, context: Context, schedule: Mapping[str, Any]) -> None:
        """Like `fit`, but what the system knows stays."""
        self._check_ready()
        frame = as_training_pairs(pairs, self.keeps_case)
        self.run.pop("evaluations", None)
        self._adapt(frame, context, schedule)
        self._remember(frame)
        source = f"{len(frame):,} pairs of {context.config} (revision {revision(as_frame(pairs))})"
        self.run.setdefault("notes", []).append(f"It was then adapted to {source}.")

    def _check_ready(self) -> None:
        if not self.run:
            raise ParmexError(f"{self.name} is not trained: call fit, or load a saved system.")

    def _checked(self, sentences1: Iterable[str], sentences2: Iterable[str]) -> tuple[list[str], list[str]]:
        self._check_ready()
        first = as_sentences(sentences1, "sentence1", self.keeps_case)
        second = as_sentences(sentences2, "sentence2", self.keeps_case)
        if len(first) != len(second):
            raise ParmexError(f"There are {len(first)} first sentences and {len(second)} second ones.")
        return first, second

    def score(self, sentences1: Iterable[str], sentences2: Iterable[str]) -> Floats:
        """Judge pairs of sentences.

        Args:
            sentences1: The first sentence of each pair: a list, a Series or another column of text.
            sentences2: The second sentence of each.

        Returns:
            The probability that each pair is a paraphrase. A half or more counts as one. Texts much longer than
            those of its training are judged a sentence at a time, with a warning.

        Raises:
            ParmexError: The system is not trained, the lengths differ, or a sentence is empty, too long or not text.
        """
        first, second = self._checked(sentences1, sentences2)
        blocks = (slice(start, start + PAIRS_AT_ONCE) for start in range(0, len(first), PAIRS_AT_ONCE))
        return np.concatenate([np.empty(0), *(self._judge(first[block], second[block]) for block in blocks)])

    def compare(self, sentence1: str, sentence2: str, *, threshold: float = THRESHOLD) -> Comparison:
        """Judge one pair, and show why.

        Args:
            sentence1: One sentence.
            sentence2: The other.
            threshold: The least probability that counts as a paraphrase.

        Returns:
            The verdict, with the words that found no counterpart.

        Raises:
            ParmexError: The system is not trained, a sentence is empty, too long or not text, or the threshold is not
                from 0 to 1.
        """
        check_share("threshold", threshold)
        [first], [second] = self._checked([sentence1], [sentence2])
        if not self._in_pieces(first, second):
            return replace(self._compare(first, second, threshold), threshold=threshold)
        found = replace(System._compare(self, first, second, threshold), threshold=threshold)
        relation = Relation.SAME if found.is_paraphrase else Relation.DIFFERENT
        return replace(found, relation=relation.value) if "relation" in self._text_answers else found

    @contextmanager
    def _indexed(self, sentences: list[str]) -> Iterator[Index]:
        def judge(first: Array, second: Array) -> Floats:
            return self.score([sentences[i] for i in first], [sentences[j] for j in second])

        yield Index(features.sketches(as_sentences(sentences, "text")), judge, judge)

    def save(self, folder: files.StrPath) -> None:
        """Write the system and its card, whole or not at all.

        Args:
            folder: A new or empty one, or one that parmex wrote and nobody has changed.

        Raises:
            ParmexError: The system is not one that parmex trained, or the folder holds other files.
        """
        with files.atomic_folder(folder) as root:
            is_shipped = Path(folder).resolve() in (own.resolve() for own in storage.SHIPPED.values())
            self.write(root, self.name if is_shipped else Path(folder).as_posix())

    def write(self, root: Path, address: str) -> None:
        """Write the system's files, without the checks and the hashes that `save` adds.

        Args:
            root: An empty folder.
            address: The folder or Hub id from which the card's snippet loads it.

        Raises:
            ParmexError: The system is not one that parmex trained.
        """
        self._check_ready()
        facts = {
            "parmex_version": __version__,
            "system": self.name,
            "settings": asdict(self.settings),
            "normalisation": NORMALISATION,
            "model": self.model_name,
            "revisions": self._revisions,
            "features": self._feature_names,
            "run": self.run,
        }
        estimators = {name: value for name, value in vars(self).items() if isinstance(value, Estimator)}
        storage.write(root, facts, estimators, self.trained_on)
        self._save_more(root)
        cards.model_card(self.about, facts, address).save(root / "README.md")

    @classmethod
    def load(cls, folder: files.StrPath, *, device: str | None = None) -> Self:
        """Open a saved system of this class. `parmex_baselines.load` opens any.

        Args:
            folder: What `save` wrote, in this release or an earlier one.
            device: cpu, cuda, cuda:1, mps and so on. By default, a GPU if there is one.

        Returns:
            The system, ready to score.

        Raises:
            ParmexError: The folder is damaged, holds another system, or comes from a later release.
        """
        saved = storage.read(Path(folder))
        if saved.manifest["system"] != cls.name:
            raise ParmexError(f"{folder} holds the system {saved.manifest['system']!r}, not {cls.name}.")
        system = cls(device=device, **saved.manifest["settings"])
        for name, estimator in saved.estimators.items():
            vars(system).setdefault(name, estimator)
        system.trained_on, system.run = saved.trained_on, saved.manifest["run"]
        system._feature_names, system._revisions = saved.manifest["features"], saved.manifest["revisions"]
        system._load_more(Path(folder))
        return system
