"""What every system is: it fits labelled pairs, scores others, and is saved as JSON and safetensors."""

import copy
import logging
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd

from parmex_dataset import benchmark
from parmex_files.text import NORMALISATION, normalise
from parmex_metrics import ParmexError, __version__
from parmex_metrics.core import THRESHOLD, Floats, check_share
from parmex_metrics.report import as_frame, revision
from parmex_metrics.support import files

from .. import features
from ..estimators import Array, Estimator, Logistic
from . import adaptation, cards, contamination, passages, privacy, storage
from .comparison import Comparison, Relation, unshared_words
from .context import Context
from .index import Index
from .inputs import as_sentences, as_training_pairs
from .parts import Part, declared_names
from .settings import Settings

logger = logging.getLogger("parmex")
PAIRS_AT_ONCE = 4096
FROZEN = ("encoder", "inference")  # cached properties


class System(ABC):
    """A paraphrase detector. `create` makes one to train, and `load` opens a trained one.

    A subclass writes `_fit` and `_score`. Each fitted estimator that it declares as a `Part` is saved and loaded
    for it.

    Args:
        device: cpu, cuda, cuda:1, mps and so on. By default, a GPU if there is one.
        settings: Those of the system, such as `seed`, `model` or `epochs`.

    Raises:
        ParmexError: A setting is unknown or out of range.
    """

    name: ClassVar[str]
    about: ClassVar[cards.About]
    Settings: ClassVar[type[Any]] = Settings
    format_version: ClassVar[int] = 2
    keeps_case: ClassVar[bool] = False
    text_answers: ClassVar[tuple[str, ...]] = ()  # what `answers` says of a pair besides the probability
    is_fast = False  # whether it is the twin that `fast` gives
    backend: str | None = None  # of its frozen models. By default ONNX Runtime where it can run them, and else torch
    correction = Part[Logistic | None]("correction", optional=True)  # of an adapted system

    def __init__(self, *, device: str | None = None, **settings: Any) -> None:
        self.settings = self.Settings.of(self.name, settings)
        self.device = device
        self.parts: dict[str, Estimator] = {}
        self.trained_on = np.empty(0, np.uint64)
        self.run: dict[str, Any] = {}  # facts of the training run, for the card
        self._feature_names: dict[str, list[str]] = {}
        self._revisions: dict[str, str] = {}  # of each pretrained model
        self._warned = False

    @property
    def model_name(self) -> str | None:
        """The pretrained model behind this system."""
        return getattr(self.settings, "model", None)

    @property
    def has_fast_twin(self) -> bool:
        """Whether `fast` would leave a model out."""
        return False

    @abstractmethod
    def _fit(self, pairs: pd.DataFrame, context: Context) -> None: ...

    @abstractmethod
    def _score(self, sentences1: list[str], sentences2: list[str]) -> Floats: ...

    def _compare(self, sentence1: str, sentence2: str, threshold: float) -> Comparison:
        probability = float(self._judge([sentence1], [sentence2])[0])
        unmatched1, unmatched2 = unshared_words(normalise(sentence1), normalise(sentence2))
        return Comparison(probability, unmatched1, unmatched2)

    def _save_more(self, folder: Path) -> None:  # noqa: B027
        """For weights that are not an `Estimator`."""

    def _load_more(self, folder: Path) -> None:  # noqa: B027
        """The reverse of `_save_more`."""

    def __getstate__(self) -> dict[str, Any]:
        """A worker loads the frozen models for itself, on its own device, so a system travels light."""
        return {name: value for name, value in vars(self).items() if name not in FROZEN}

    def __copy__(self) -> Self:
        twin = object.__new__(type(self))
        vars(twin).update(vars(self))
        twin.parts = dict(self.parts)
        return twin

    def _columns(self, group: str, features: Mapping[str, Any]) -> Array:
        """Named features as a matrix, in the order that training saw, whatever is added or moved in later releases."""
        names = self._feature_names.setdefault(group, list(features))
        unknown = [name for name in names if name not in features]
        if unknown:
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
        knows_its_limit = "words" in self.run or self.run["data"]["config"] in benchmark.CONFIGS
        if not self._warned:
            warning = passages.WARNING if knows_its_limit else passages.UNKNOWN_LENGTH
            logger.warning(warning.format(name=self.name, limit=limit))
            self._warned = True
        return knows_its_limit

    def _judge(self, texts1: list[str], texts2: list[str]) -> Floats:
        """`_score` for sentences, and longer texts piece by piece."""
        is_long = np.array([self._in_pieces(text1, text2) for text1, text2 in zip(texts1, texts2)], bool)
        probabilities = np.empty(len(is_long))
        short_rows = np.flatnonzero(~is_long)
        if len(short_rows):
            sentences1 = [texts1[row] for row in short_rows]
            sentences2 = [texts2[row] for row in short_rows]
            probabilities[short_rows] = self._score(sentences1, sentences2)
        for row in np.flatnonzero(is_long):
            probabilities[row] = passages.probability(self._score, texts1[row], texts2[row])
        return self._corrected(probabilities)

    def _corrected(self, probabilities: Floats) -> Floats:
        if self.correction is None:
            return probabilities
        return self.correction(adaptation.log_odds(probabilities))

    def _adapt(self, pairs: pd.DataFrame, context: Context, schedule: Mapping[str, Any]) -> None:
        """Learn a little from a few more pairs. Unless a system can do more, it is its threshold that moves."""
        self._move_threshold(pairs)

    def _move_threshold(self, pairs: pd.DataFrame) -> None:
        earlier = self.correction
        self.correction = None
        uncorrected = adaptation.log_odds(self.score(*features.sides(pairs)))
        labels = pairs["label"].to_numpy(bool)
        self.correction = adaptation.correction(uncorrected[:, None], labels, earlier)

    def _note(self, fact: str) -> None:
        """For the card, and for whoever watches the run."""
        self.run.setdefault("notes", []).append(fact)
        logger.info(fact)

    def _remember(self, pairs: pd.DataFrame) -> None:
        hashes = contamination.pair_hashes(*features.sides(pairs))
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
        frame = as_training_pairs(pairs, self.keeps_case)
        context = context or Context()
        self.parts = {}
        self.trained_on = np.empty(0, np.uint64)
        self._feature_names = {}
        self._remember(frame)
        data = {
            "config": context.config,
            "revision": revision(as_frame(pairs)),
            "pairs": len(frame),
            "paraphrases": int(frame["label"].sum()),
        }
        self.run = {"data": data}
        self.run["words"] = passages.usual_limit(features.sentences_of(frame))
        try:
            self._fit(frame, context)
        except BaseException:
            self.run = {}
            raise
        return self

    def adapt(self, pairs: Any, context: Context, schedule: Mapping[str, Any]) -> None:
        """Like `fit`, but what the system knows stays.

        Args:
            pairs: A Dataset or DataFrame with `sentence1`, `sentence2` and `label`.
            context: What `train` knows beyond the pairs.
            schedule: The seed and, for a fine-tuned system, any of `epochs`, `learning_rate` and `batch_size`.

        Raises:
            ParmexError: The system is not trained, a sentence or label is not valid, or a label has under two pairs.
        """
        self._check_ready()
        frame = as_training_pairs(pairs, self.keeps_case)
        self.run.pop("evaluations", None)
        self._adapt(frame, context, schedule)
        self._remember(frame)
        # `privacy` finds the data's name by these words.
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
            The probability that each pair is a paraphrase. A half or more counts as one. A long text is judged a
            sentence at a time.

        Raises:
            ParmexError: The system is not trained, the lengths differ, or a sentence is empty, too long or not text.
        """
        first, second = self._checked(sentences1, sentences2)
        probabilities = [np.empty(0)]  # there may be no pairs
        for start in range(0, len(first), PAIRS_AT_ONCE):
            block = slice(start, start + PAIRS_AT_ONCE)
            probabilities.append(self._judge(first[block], second[block]))
        return np.concatenate(probabilities)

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
        if self._in_pieces(first, second):
            comparison = self._compare_long(first, second, threshold)
        else:
            comparison = self._compare(first, second, threshold)
        return replace(comparison, threshold=threshold)

    def _compare_long(self, text1: str, text2: str, threshold: float) -> Comparison:
        comparison = System._compare(self, text1, text2, threshold)
        if "relation" not in self.text_answers:
            return comparison
        relation = Relation.SAME if comparison.probability >= threshold else Relation.DIFFERENT
        return replace(comparison, relation=relation.value)

    def answers(self, sentences1: list[str], sentences2: list[str], threshold: float = THRESHOLD) -> Array:
        """Like `score`, with whatever else the system says of a pair, such as `meaning`'s relation.

        Args:
            sentences1: The first sentence of each pair.
            sentences2: The second sentence of each.
            threshold: The least probability that counts as a paraphrase.

        Returns:
            A row for each pair: its probability, and then each of the system's `text_answers`.

        Raises:
            ParmexError: As for `score`.
        """
        return self.score(sentences1, sentences2)[:, None]

    def pending_downloads(self) -> dict[str, int | None]:
        """Say what `meaning` or `rewrite` will download when it is first used. Other systems do not say.

        Returns:
            The megabytes of each model that is not in the cache, or None where they are not known.
        """
        return {}

    def take_warnings(self) -> list[str]:
        """Say what went wrong with the pairs judged since the last call, such as a language model's refusals.

        Returns:
            A few sentences for each fault. Most systems have none.
        """
        return []

    def index(self, texts: list[str]) -> Index:
        """Encode texts once, to find their neighbours and judge pairs of them.

        Args:
            texts: Any number.

        Returns:
            Their index. Unless the system has vectors of its own, it searches by character n-grams.

        Raises:
            ParmexError: A text is empty, too long or not text.
        """
        sketch = features.sketcher(as_sentences(texts, "text"))

        def embed(some_texts: list[str]) -> Array:
            return sketch(as_sentences(some_texts, "text"))

        return Index(self, texts, embed)

    def fast(self) -> Self:
        """Leave the inference model out.

        Returns:
            A twin of `meaning` or `rewrite`. Any other system raises `ParmexError`.
        """
        raise ParmexError("--fast is only for meaning and rewrite, whose inference model it leaves out.")

    def on_backend(self, backend: str) -> Self:
        """Choose the library that runs its frozen models.

        Args:
            backend: onnx, for the default models on a CPU, or torch.

        Returns:
            A twin, which loads those models anew.

        Raises:
            ParmexError: It is asked for onnx, and has no frozen encoder.
        """
        if backend == "onnx" and not hasattr(type(self), "encoder"):
            raise ParmexError("The onnx back end is for systems with a frozen encoder, such as meaning and rewrite.")
        twin = copy.copy(self)
        twin.backend = backend
        for model in FROZEN:
            vars(twin).pop(model, None)
        return twin

    def share_models(self, shared: dict[str, Any]) -> None:  # noqa: B027
        """Let the folds of one system reuse the work of its frozen models.

        Args:
            shared: Empty for the first fold, and then the same dictionary for each of the others.

        Raises:
            ParmexError: A model cannot be loaded.
        """

    def save(self, folder: files.StrPath, *, name_data: bool = False) -> None:
        """Write the system and its card, whole or not at all.

        Args:
            folder: A new or empty one, or one that parmex wrote and nobody has changed.
            name_data: Let the card and `parmex.json` name your own data's file or folder, and its topics.

        Raises:
            ParmexError: The system is not one that parmex trained, or the folder holds other files.
        """
        with files.atomic_folder(folder) as root:
            shipped_folders = [path.resolve() for path in storage.SHIPPED.values()]
            is_shipped = Path(folder).resolve() in shipped_folders
            address = self.name if is_shipped else Path(folder).as_posix()
            self.write(root, address, name_data)

    def write(self, root: Path, address: str, name_data: bool = False) -> None:
        """Write the system's files, without the checks and the hashes that `save` adds.

        Args:
            root: An empty folder.
            address: The folder or Hub id from which the card's snippet loads it.
            name_data: As for `save`.

        Raises:
            ParmexError: The system is not one that parmex trained.
        """
        self._check_ready()
        facts = {
            "format_version": self.format_version,
            "parmex_version": __version__,
            "system": self.name,
            "settings": asdict(self.settings),
            "normalisation": NORMALISATION,
            "model": self.model_name,
            "revisions": self._revisions,
            "features": self._feature_names,
            "run": self.run,
        }
        if not name_data:
            facts = privacy.without_names(facts)
        for attribute, value in vars(self).items():
            if isinstance(value, Estimator):
                raise ParmexError(f"{self.name} would lose its {attribute}: declare it as a Part.")
        storage.write(root, facts, self.parts, self.trained_on)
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
        if saved.manifest["format_version"] != cls.format_version:
            raise ParmexError(f"{folder} holds a {cls.name} of another format. Open it with parmex_baselines.load.")
        system = cls(device=device, **saved.manifest["settings"])
        unknown_parts = sorted(saved.estimators.keys() - declared_names(cls))
        if unknown_parts:
            raise ParmexError(f"{folder} has the part {unknown_parts[0]!r}, which this parmex lacks: upgrade it.")
        system.parts = saved.estimators
        system.trained_on = saved.trained_on
        system.run = saved.manifest["run"]
        system._feature_names = saved.manifest["features"]
        system._revisions = saved.manifest["revisions"]
        system._load_more(Path(folder))
        return system
