"""What needs torch: devices, pretrained models, encoders, the inference model, translation and the Trainer."""

from .bulk import for_bulk
from .encoder import Encoder, LayeredEncoder, batches_by_length, word_spans, words_of
from .inference import VERDICTS, InferenceModel, Inferences, Remembered
from .onnx_encoder import OnnxEncoder
from .translation import TO_ENGLISH, TO_SPANISH, Translator
from .vector_store import stored_vectors
from .workers import SharedJudge

__all__ = [
    "Encoder",
    "InferenceModel",
    "Inferences",
    "OnnxEncoder",
    "TO_ENGLISH",
    "TO_SPANISH",
    "Translator",
    "Remembered",
    "SharedJudge",
    "LayeredEncoder",
    "VERDICTS",
    "batches_by_length",
    "devices",
    "for_bulk",
    "pretrained",
    "stored_vectors",
    "trainer",
    "word_spans",
    "words_of",
]
