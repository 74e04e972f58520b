"""What a system holds: its settings, its fitted parts, and the facts of its training."""

from collections.abc import Mapping
from typing import Any, ClassVar, Self

import numpy as np

from parmex_metrics import ParmexError

from ..estimators import Array, Estimator
from .settings import Settings


class State:
    name: ClassVar[str]
    Settings: ClassVar[type[Any]] = Settings

    def __init__(self, *, device: str | None = None, **settings: Any) -> None:
        self.settings = self.Settings.of(self.name, settings)
        self.device = device
        self.parts: dict[str, Estimator] = {}
        self.trained_on = np.empty(0, np.uint64)
        self.run: dict[str, Any] = {}  # facts of the training run, for the card
        self._feature_names: dict[str, list[str]] = {}
        self._revisions: dict[str, str] = {}  # of each pretrained model
        self._warned = False  # of long texts

    @property
    def model_name(self) -> str | None:
        """The pretrained model behind this system."""
        return getattr(self.settings, "model", None)

    def __copy__(self) -> Self:
        twin = object.__new__(type(self))
        vars(twin).update(vars(self))
        twin.parts = dict(self.parts)
        return twin

    def _check_ready(self) -> None:
        if not self.run:
            raise ParmexError(f"{self.name} is not trained: call fit, or load a saved system.")

    def _columns(self, group: str, features: Mapping[str, Any]) -> Array:
        """Named features as a matrix, in the order that training saw, whatever is added or moved in later releases."""
        names = self._feature_names.setdefault(group, list(features))
        unknown = [name for name in names if name not in features]
        if unknown:
            raise ParmexError(
                f"This {self.name} reads the feature {unknown[0]!r}, which this parmex lacks: upgrade it."
            )
        return np.column_stack([features[name] for name in names])
