"""What both detectors are: an encoder, and an inference model that `fast` leaves out."""

import copy
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self, TypeVar

from ..runtime import InferenceModel, Remembered, downloads
from ..system import MDEBERTA, MEGABYTES, MINILM, PINNED, Settings
from ..word_vectors import WordVectorSystem

Encoded = TypeVar("Encoded")
TERMS = (
    "Its inference model is MIT, but part of that model's training data, XNLI, is for non-commercial use only. "
    "With --fast, that model is neither downloaded nor run."
)


@dataclass(frozen=True)
class DetectorSettings(Settings):
    model: str = MINILM
    depth: float = 0.75
    inference_model: str = MDEBERTA


class Detector(WordVectorSystem[Encoded]):
    Settings = DetectorSettings

    def __init__(self, *, device: str | None = None, **settings: Any) -> None:
        super().__init__(device=device, **settings)
        self._revisions = {name: PINNED[name] for name in self._models if name in PINNED}

    @property
    def _models(self) -> list[str]:
        if self.is_fast:
            return [self.settings.model]
        return [self.settings.model, self.settings.inference_model]

    @property
    def model_name(self) -> str:
        return " + ".join(self._models)

    @property
    def has_fast_twin(self) -> bool:
        return not self.is_fast

    def pending_downloads(self) -> dict[str, int | None]:
        pending = [name for name in self._models if downloads.is_pending(name, self._revisions.get(name))]
        return {name: MEGABYTES.get(name) for name in pending}

    def _announce_downloads(self) -> None:
        for name, megabytes in self.pending_downloads().items():
            downloads.announce(name, megabytes)

    @cached_property
    def inference(self) -> InferenceModel | Remembered:
        return InferenceModel(self.settings.inference_model, self._revisions, self.device, self.backend)

    def share_models(self, shared: dict[str, Any]) -> None:
        if not shared:
            shared.update(encoder=self.encoder, inference=Remembered(self.inference), revisions=self._revisions)
        self.encoder = shared["encoder"]
        self.inference = shared["inference"]
        self._revisions = shared["revisions"]

    def fast(self) -> Self:
        twin = copy.copy(self)
        twin.is_fast = True
        return twin
