"""The organisers' baseline."""

from ..system import About
from .fine_tuned import FineTuned


class Beto(FineTuned):
    name = "beto"
    about = About(
        "A pretrained encoder, fine-tuned with Adam to classify the pair.",
        team="BETO baseline",
        authors="the task's organisers",
        differences="the paper names neither the BETO variant nor the batch size, so we default to the uncased one "
        "and to 16. Its figure is the best of five seeds. The settings below name the encoder that this run used.",
    )
