"""What every system is: it fits labelled pairs, scores others, and is saved as JSON and safetensors."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from safetensors import SafetensorError
from safetensors.numpy import load_file, save_file

from parmex_dataset.documents import NORMALISATION, normalise
from parmex_metrics import ParmexError, __version__
from parmex_metrics.core import Floats
from parmex_metrics.report import as_frame, revision
from parmex_metrics.support import files

from .. import features
from ..estimators import Array, Estimator
from . import cards, contamination
from .comparison import Comparison, unshared_words
from .inputs import as_pairs, as_sentences
from .settings import Settings

FORMAT_VERSION = 1
MANIFEST = "parmex.json"
ARRAYS = "parmex.safetensors"
PAIRS_AT_ONCE = 4096
Judge = Callable[[Array, Array], Floats]


@dataclass(frozen=True)
class Context:
    """What training may know beyond its pairs."""

    config: str | None = None
    validation: pd.DataFrame | None = None
    held_out: frozenset[str] = frozenset()  # identities of the sentences to keep out of any extra data
    checkpoints: Path | None = None


class System(ABC):
    """A subclass writes `_fit` and `_score`. Any attribute that is an `Estimator` is saved and loaded for it."""

    name: ClassVar[str]
    about: ClassVar[cards.About]
    Settings: ClassVar[type[Any]] = Settings
    keeps_case: ClassVar[bool] = False

    def __init__(self, *, device: str | None = None, **settings: Any) -> None:
        self.settings = self.Settings.of(self.name, settings)
        self.device = device
        self.trained_on = np.empty(0, np.uint64)
        self.run: dict[str, Any] = {}  # facts of the training run, for the card

    @property
    def model_name(self) -> str | None:
        """The pretrained model behind this system."""
        return getattr(self.settings, "model", None)

    @abstractmethod
    def _fit(self, pairs: pd.DataFrame, context: Context) -> None: ...

    @abstractmethod
    def _score(self, sentences1: list[str], sentences2: list[str]) -> Floats: ...

    def _save_more(self, folder: Path) -> None:  # noqa: B027
        """For weights that are not an `Estimator`."""

    def _load_more(self, folder: Path) -> None:  # noqa: B027
        """The reverse of `_save_more`."""

    def _use_onnx(self) -> None:
        raise ParmexError("The onnx back end is only for align.")

    def _remember(self, pairs: pd.DataFrame) -> None:
        hashes = contamination.pair_hashes(pairs["sentence1"].tolist(), pairs["sentence2"].tolist())
        self.trained_on = np.union1d(self.trained_on, hashes)

    def fit(self, pairs: Any, context: Context | None = None) -> Self:
        """Train on a Dataset or DataFrame with `sentence1`, `sentence2` and `label`."""
        frame, context = as_pairs(pairs, self.keeps_case), context or Context()
        paraphrases = int(frame["label"].sum())
        if min(paraphrases, len(frame) - paraphrases) < 2:
            raise ParmexError(
                f"Training needs at least two pairs of each label, and {paraphrases} of these {len(frame)} are "
                "paraphrases."
            )
        self.trained_on = np.empty(0, np.uint64)
        self._remember(frame)
        data = {"config": context.config, "revision": revision(as_frame(pairs)), "pairs": len(frame)}
        self.run = {"data": data | {"paraphrases": paraphrases}}
        try:
            self._fit(frame, context)
        except BaseException:
            self.run = {}
            raise
        return self

    def _check_ready(self) -> None:
        if not self.run:
            raise ParmexError(f"{self.name} is not trained: call fit, or load a saved system.")

    def score(self, sentences1: Iterable[str], sentences2: Iterable[str]) -> Floats:
        """The probability that each pair is a paraphrase. A half or more counts as one."""
        self._check_ready()
        first = as_sentences(sentences1, "sentence1", self.keeps_case)
        second = as_sentences(sentences2, "sentence2", self.keeps_case)
        if len(first) != len(second):
            raise ParmexError(f"There are {len(first)} first sentences and {len(second)} second ones.")
        blocks = (slice(start, start + PAIRS_AT_ONCE) for start in range(0, len(first), PAIRS_AT_ONCE))
        return np.concatenate([np.empty(0), *(self._score(first[block], second[block]) for block in blocks)])

    def compare(self, sentence1: str, sentence2: str) -> Comparison:
        """One verdict, and the words that found no counterpart."""
        probability = float(self.score([sentence1], [sentence2])[0])
        return Comparison(probability, *unshared_words(normalise(sentence1), normalise(sentence2)))

    @contextmanager
    def _indexed(self, sentences: list[str]) -> Iterator[tuple[Array, Judge]]:
        """For mining: a unit vector to search by for each sentence, and a judge of pairs of their indices."""

        def judge(first: Array, second: Array) -> Floats:
            return self.score([sentences[i] for i in first], [sentences[j] for j in second])

        yield features.sketches(as_sentences(sentences, "text")), judge

    def save(self, folder: files.StrPath) -> None:
        """Write the system and its card, replacing only an earlier output of parmex."""
        with files.atomic_folder(folder) as root:
            self.write(root, Path(folder).as_posix())

    def write(self, root: Path, address: str) -> None:
        """Fill the empty folder `root`. The card's snippet loads it from `address`."""
        self._check_ready()
        parts = {name: part for name, part in vars(self).items() if isinstance(part, Estimator)}
        arrays = {f"{name}.{key}": array for name, part in parts.items() for key, array in part.arrays().items()}
        save_file(arrays | {"trained_on": self.trained_on}, root / ARRAYS)
        manifest = {"format_version": FORMAT_VERSION, "parmex_version": __version__, "system": self.name}
        content = manifest | {"settings": asdict(self.settings), "normalisation": NORMALISATION, "run": self.run}
        content["model"] = self.model_name
        content["parts"] = {name: type(part).__name__ for name, part in parts.items()}
        files.write_json(root / MANIFEST, content)
        self._save_more(root)
        cards.model_card(self.about, content, address).save(root / "README.md")

    @classmethod
    def load(cls, folder: files.StrPath, *, device: str | None = None) -> Self:
        root = Path(folder)
        manifest = files.read_versioned(root / MANIFEST, FORMAT_VERSION)
        if manifest.get("system") != cls.name:
            raise ParmexError(f"{root} holds the system {manifest.get('system')!r}, not {cls.name}.")
        try:
            system = cls(device=device, **manifest["settings"])
            arrays = load_file(root / ARRAYS)
            for name, kind in manifest["parts"].items():
                own = {key.removeprefix(f"{name}."): a for key, a in arrays.items() if key.startswith(f"{name}.")}
                vars(system).setdefault(name, Estimator.KINDS[kind].from_arrays(own))
            system.trained_on, system.run = arrays["trained_on"], manifest["run"]
        except (KeyError, TypeError, AttributeError, OSError, SafetensorError) as error:
            raise ParmexError(f"{root} is damaged or incomplete ({error!r}). Train or copy it again.") from error
        system._load_more(root)
        return system
