"""What needs torch: devices, pretrained models, encoders, translation and the Trainer."""

from .encoder import Encoder, batches_by_length, word_spans
from .onnx_encoder import OnnxEncoder
from .translation import TO_ENGLISH, TO_SPANISH, Translator
from .vector_store import stored_vectors

__all__ = [
    "Encoder",
    "OnnxEncoder",
    "TO_ENGLISH",
    "TO_SPANISH",
    "Translator",
    "batches_by_length",
    "devices",
    "pretrained",
    "stored_vectors",
    "trainer",
    "word_spans",
]
