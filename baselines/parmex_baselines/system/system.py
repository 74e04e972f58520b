"""What every system is: it judges, fits and saves, and may run frozen models."""

import copy
from typing import Any, Self

from parmex_metrics import ParmexError

from .. import features
from ..estimators import Array
from .fitting import Fitting
from .index import Index
from .inputs import as_sentences
from .saving import Saving

FROZEN = ("encoder", "inference")  # cached properties


class System(Fitting, Saving):
    """A paraphrase detector. `create` makes one to train, and `load` opens a trained one.

    A subclass writes `_fit` and `_score`. Each fitted estimator that it declares as a `Part` is saved and loaded
    for it.

    Args:
        device: cpu, cuda, cuda:1, mps and so on. By default, a GPU if there is one.
        settings: Those of the system, such as `seed`, `model` or `epochs`.

    Raises:
        ParmexError: A setting is unknown or out of range.
    """

    is_fast = False  # whether it is the twin that `fast` gives
    backend: str | None = None  # of its frozen models. By default ONNX Runtime where it can run them, and else torch

    @property
    def has_fast_twin(self) -> bool:
        """Whether `fast` would leave a model out."""
        return False

    def __getstate__(self) -> dict[str, Any]:
        """A worker loads the frozen models for itself, on its own device, so a system travels light."""
        return {name: value for name, value in vars(self).items() if name not in FROZEN}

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

    def pending_downloads(self) -> dict[str, int | None]:
        """Say what `meaning` or `rewrite` will download when it is first used. Other systems do not say.

        Returns:
            The megabytes of each model that is not in the cache, or None where they are not known.
        """
        return {}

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

    def share_models(self, shared: dict[str, Any]) -> None:
        """Let the folds of one system reuse the work of its frozen models.

        Args:
            shared: Empty for the first fold, and then the same dictionary for each of the others.

        Raises:
            ParmexError: A model cannot be loaded.
        """
