"""The optional back end: an encoder's layers in ONNX Runtime. It keeps float32, as 8 bits cost accuracy."""

import io
import warnings
from typing import Any

import numpy as np
import torch

from parmex_metrics import ParmexError
from parmex_metrics.support import extras

from ..estimators import Array
from .encoder import Encoder
from .speedups import BERT_LIKE


class _Layers(torch.nn.Module):
    def __init__(self, layers: torch.nn.Module) -> None:
        super().__init__()
        self.layers = layers

    def forward(self, states: torch.Tensor, mask: torch.Tensor) -> torch.Tensor:
        return self.layers(hidden_states=states, attention_mask=mask).last_hidden_state


class OnnxEncoder(Encoder):
    def __init__(self, name: str, revisions: dict[str, str], depth: float = 1.0) -> None:
        extras.require("The onnx back end", "onnx")
        super().__init__(name, revisions, "cpu", depth)
        if self.model.config.model_type not in BERT_LIKE:
            raise ParmexError(f"The onnx back end is for BERT's family, not for {self.model.config.model_type}.")
        self.start(self.exported())

    def exported(self) -> bytes:
        """The layers alone: the embeddings are a large table, and looking them up costs nothing."""
        self.model.set_attn_implementation("eager")
        example = torch.zeros(2, 7, self.width), torch.zeros(2, 1, 1, 7)
        axes = {"states": {0: "batch", 1: "tokens"}, "mask": {0: "batch", 3: "tokens"}}
        graph: Any = io.BytesIO()
        with warnings.catch_warnings(action="ignore"):
            layers = _Layers(self.model.encoder).eval()
            torch.onnx.export(layers, example, graph, input_names=list(axes), dynamic_axes=axes, dynamo=False)
        return graph.getvalue()

    def start(self, graph: bytes) -> None:
        import onnxruntime

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = torch.get_num_threads()
        options.add_session_config_entry("session.force_spinning_stop", "1")  # or it takes the cores from NumPy
        self.session = onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])

    def inputs(self, ids: torch.Tensor, mask: torch.Tensor) -> dict[str, Array]:
        with torch.inference_mode():
            states = self.model.embeddings(input_ids=ids).numpy()
        mask_to_add = (mask.numpy()[:, None, None] - 1).astype(np.float32) * 1e4
        return {"states": states, "mask": mask_to_add}

    def _hidden(self, ids: torch.Tensor, mask: torch.Tensor) -> Array:
        return self.session.run(None, self.inputs(ids, mask))[0]
