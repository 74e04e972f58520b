"""Thang CIC: GAN-BERT, with doubtful paraphrases dropped and unlabelled text added."""

import random
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from parmex_dataset import catalog
from parmex_dataset.benchmark import CONFIGS
from parmex_files.text import identity, normalise, read_lines

from ... import features
from ...system import About, Context
from ..fine_tuned import FineTuned, TeamTuning
from .adversarial import UNLABELLED, Adversarial


@dataclass(frozen=True)
class GanBertSettings(TeamTuning):
    model: str = "google-bert/bert-base-multilingual-cased"
    drop_positives: float = 0.02
    unlabelled: str | None = None  # a text file, one sentence a line
    unlabelled_share: float = 0.25  # unlabelled pairs for each labelled one


class GanBert(FineTuned):
    name = "gan-bert"
    about = About(
        "GAN-BERT: a generator turns noise, of the encoder's hidden size and a random rate, into false pair vectors, "
        "and a discriminator tells paraphrases, non-paraphrases and false vectors apart. Paraphrases with low "
        "similarity are dropped, and unlabelled pairs of the same domain are added.",
        team="Thang CIC",
        authors="Ta et al., 2022",
        differences="the encoder, the schedule, the new negatives, the threshold and the similarity (character TF-IDF) "
        "are our choice. The unlabelled pairs come from the gastronomy corpus's creative and non-paraphrase documents, "
        "or else from the training sentences, and never hold a sentence of the validation or test split.",
    )
    Settings = GanBertSettings

    def _unlabelled_texts(self, pairs: pd.DataFrame, context: Context) -> list[list[str]]:
        """Lists of lines. The two sentences of a pair are drawn from the same list."""
        if self.settings.unlabelled:
            content = Path(self.settings.unlabelled).read_bytes()
            return [read_lines(content, self.settings.unlabelled)]
        if context.config in CONFIGS and "gastronomy" in CONFIGS[context.config].sources:
            documents = catalog.load("documents", "train").to_pandas()
            documents = documents.query("kind in ('creative', 'non_paraphrase')")
            return ["\n".join(of_topic).splitlines() for _, of_topic in documents.groupby("topic")["text"]]
        return [features.sentences_of(pairs)]

    def unlabelled_pairs(self, pairs: pd.DataFrame, context: Context) -> pd.DataFrame:
        texts = []
        for lines in self._unlabelled_texts(pairs, context):
            allowed = [normalise(line) for line in lines if identity(line) not in context.held_out]
            if len(allowed) > 1:
                texts.append(allowed)
        rng = random.Random(self.settings.seed)
        wanted = round(self.settings.unlabelled_share * len(pairs))
        drawn = []
        if texts:
            for _ in range(wanted):
                lines = rng.choice(texts)
                drawn.append(rng.sample(lines, 2))
        return pd.DataFrame(drawn, columns=["sentence1", "sentence2"]).assign(label=UNLABELLED)

    def _learn(self, pairs: pd.DataFrame, context: Context) -> None:
        self._start()
        indexed = features.Pairs(*features.sides(pairs))
        idf = features.fit_idf(indexed.sentences, features.character_grams)
        similarity = indexed.dot(features.tfidf(indexed.sentences, features.character_grams, idf))
        dropped = features.dissimilar_positives(pairs["label"].to_numpy(), similarity, self.settings.drop_positives)
        labelled = self._paired(pairs[~dropped])
        unlabelled = self.unlabelled_pairs(labelled, context)
        self._note(f"{dropped.sum():,} paraphrases were dropped, and {len(unlabelled):,} unlabelled pairs added.")
        self._train(pd.concat([labelled, unlabelled]), context, wrapper=Adversarial(self.model))
