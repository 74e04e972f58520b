"""Grouped cross-validation of `align` on the official train split, with and without its veto. It never reads test."""

import numpy as np

import parmex_baselines
from parmex_baselines import features
from parmex_baselines.base.inputs import as_pairs
from parmex_baselines.base.settings import MINILM
from parmex_baselines.neural.encoder import Encoder
from parmex_dataset import catalog
from parmex_metrics import Report


class RememberingEncoder(Encoder):
    """The encoder is frozen, so the folds can share its work."""

    def __init__(self, *args, **kwargs):
        super().__init__(*args, **kwargs)
        self.known = {}

    def words(self, sentences):
        if new := [sentence for sentence in sentences if sentence not in self.known]:
            self.known |= zip(new, super().words(new))
        return [self.known[sentence] for sentence in sentences]


def main():
    train = as_pairs(catalog.load_pairs("official", "train"))
    encoder, factors = RememberingEncoder(MINILM, {}, depth=0.75), np.zeros((len(train), 2))
    for known, held_out in features.folds(train):
        system = parmex_baselines.create("align")
        system.encoder = encoder
        system.fit(train.iloc[known])
        pairs = list(zip(*features.sides(train.iloc[held_out])))
        factors[held_out] = [system._factors(match) for match in system._matches(pairs)]
    answers = {"align": factors.prod(axis=1), "without the veto": factors[:, 0]}
    print(Report(answers, train, config="official", split="train-folds"))


if __name__ == "__main__":
    main()
