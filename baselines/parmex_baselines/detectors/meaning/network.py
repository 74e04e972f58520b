"""The learned alignment: each word attends to the other statement's, and is scored for what stays unexplained."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from ...estimators import Array, Weights
from .pairing import LIKENESSES, Pairing
from .reading import LAYERS, TRAITS

CONTENT, WIDTH, NARROW, LINK_WIDTH, SCORES = 32, 96, 48, 16, 8
NOISE = 0.5
LINKS = LAYERS + LIKENESSES + 4  # what is known of each two words
MOVES = 5  # what is known of where a word's counterpart stands
WORDS_IN_A_BATCH = 2_000
FAR = 1e4  # taken from a logit, to rule out padding


class Side(NamedTuple):
    vectors: Tensor  # by pair, word and direction
    traits: Tensor  # the word's own, and whether it is in a detail that the other side lacks
    is_word: Tensor  # and not padding


class Batch(NamedTuple):
    first: Side
    second: Side
    likenesses: Tensor
    cosines: Tensor


class Scores(NamedTuple):
    log_odds: Tensor  # that each pair says the same
    unexplained: tuple[Tensor, Tensor]  # for each side, the log-odds that each word has no counterpart


def _side(pairings: Sequence[Pairing], side: int) -> Side:
    statements = [pairing.sides[side] for pairing in pairings]
    lengths = np.array([len(statement.vectors) for statement in statements])
    shape = len(statements), lengths.max()
    vectors = np.zeros((*shape, statements[0].vectors.shape[1]), statements[0].vectors.dtype)
    traits = np.zeros((*shape, TRAITS + 1), np.float32)
    for row, statement in enumerate(statements):
        vectors[row, : lengths[row]] = statement.vectors
        traits[row, : lengths[row], :TRAITS] = statement.traits
        for detail in pairings[row].unmatched[side]:
            traits[row, detail.start : detail.end, TRAITS] = 1
    is_word = np.arange(shape[1]) < lengths[:, None]
    return Side(torch.from_numpy(vectors).float(), torch.from_numpy(traits), torch.from_numpy(is_word))


def batch_of(pairings: Sequence[Pairing]) -> Batch:
    first, second = _side(pairings, 0), _side(pairings, 1)
    likenesses = np.zeros((len(pairings), first.is_word.shape[1], second.is_word.shape[1], LIKENESSES), np.float16)
    for row, pairing in enumerate(pairings):
        height, width, _ = pairing.likenesses.shape
        likenesses[row, :height, :width] = pairing.likenesses
    cosines = torch.tensor([(pairing.cosine, pairing.gist_cosine) for pairing in pairings])
    return Batch(first, second, torch.from_numpy(likenesses).float(), cosines)


def by_length(pairings: Sequence[Pairing], words: int) -> Iterator[list[int]]:
    """Their places, in batches of about this many words, with little padding."""
    lengths = [max(pairing.likenesses.shape[:2]) for pairing in pairings]
    batch: list[int] = []
    for place in np.argsort(lengths, kind="stable").tolist():
        if batch and 2 * (len(batch) + 1) * lengths[place] > words:
            yield batch
            batch = []
        batch.append(place)
    if batch:
        yield batch


def _shifted(values: Tensor, step: int, *dimensions: int) -> Tensor:
    """Each place gets the value of the one before it (1) or after it (-1). Past the ends that is zero."""
    for dimension in dimensions:
        kept = values.narrow(dimension, 0 if step > 0 else 1, values.shape[dimension] - 1)
        edge = torch.zeros_like(values.narrow(dimension, 0, 1))
        values = torch.cat([edge, kept] if step > 0 else [kept, edge], dimension)
    return values


def _relative_places(side: Side) -> Tensor:
    return (torch.arange(side.is_word.shape[1]) + 0.5) / side.is_word.sum(1, keepdim=True)


class Aligner(nn.Module):
    def __init__(self, vector_width: int) -> None:
        super().__init__()
        self.embed = nn.Linear(vector_width, CONTENT)
        self.embed_traits = nn.Linear(TRAITS + 1, CONTENT, bias=False)
        self.link = nn.Linear(LINKS, LINK_WIDTH)
        self.attend = nn.Linear(LINK_WIDTH, 1)
        self.compare = nn.Linear(3 * CONTENT + 2 * LINKS + 2 * (TRAITS + 1) + MOVES, WIDTH)
        self.near = nn.Conv1d(WIDTH, NARROW, 3, padding=1)
        self.further = nn.Conv1d(NARROW, NARROW, 3, padding=2, dilation=2)
        self.score = nn.Linear(NARROW + WIDTH, SCORES)
        self.weigh = nn.Sequential(nn.Linear(2 * (3 * SCORES + 1) + 2, NARROW), nn.GELU(), nn.Linear(NARROW, 1))

    def _embedded(self, side: Side) -> Tensor:
        scale = (side.vectors.shape[2] / LAYERS) ** 0.5  # so that each direction varies by about one
        content = self.embed(side.vectors) * scale / 2
        if self.training:  # or it learns the training words by heart
            content = content + NOISE * torch.randn_like(content)
        return torch.tanh(content + self.embed_traits(side.traits))

    def _links(self, batch: Batch, embedded1: Tensor, embedded2: Tensor) -> Tensor:
        """By pair, word of the first, word of the second and LINKS."""
        layers1, layers2 = batch.first.vectors.chunk(LAYERS, 2), batch.second.vectors.chunk(LAYERS, 2)
        cosines = [one @ other.mT for one, other in zip(layers1, layers2)]
        learned = functional.normalize(embedded1, dim=2) @ functional.normalize(embedded2, dim=2).mT
        distance = (_relative_places(batch.first)[:, :, None] - _relative_places(batch.second)[:, None]).abs()
        # Of several equal words, the counterpart is the one whose neighbours match too.
        neighbours = [_shifted(cosines[0], step, 1, 2) for step in (1, -1)]
        return torch.cat([torch.stack([*cosines, learned, distance, *neighbours], 3), batch.likenesses], 3)

    @staticmethod
    def _moves(attention: Tensor, back: Tensor, side: Side) -> Tensor:
        """How each word's counterpart stands to its neighbours' counterparts, and whether it chose that word too."""
        attention = attention * side.is_word[..., None]
        before = _shifted(attention, 1, 1)
        after = _shifted(attention, -1, 1)
        moves = [
            (attention * _shifted(before, 1, 2)).sum(2),  # it directly follows that of the word before
            (attention * _shifted(after, -1, 2)).sum(2),
            (attention * before.cumsum(2)).sum(2),  # it comes anywhere later
            (after * attention.cumsum(2)).sum(2),
            (attention * back).sum(2),
        ]
        return torch.stack(moves, 2)

    def _word_scores(
        self,
        sides: tuple[Side, Side],
        embedded: tuple[Tensor, Tensor],
        links: Tensor,
        attentions: tuple[Tensor, Tensor],
    ) -> Tensor:
        """For the words of the first of `sides`."""
        side, other = sides
        attention, back = attentions
        counterparts = attention @ embedded[1]
        attended_links = (attention[:, :, None] @ links).squeeze(2)
        best_links = (links.detach() - FAR * ~other.is_word[:, None, :, None]).amax(2)
        contrast = [embedded[0], embedded[0] * counterparts, (embedded[0] - counterparts).abs()]
        facts = [attended_links, best_links, side.traits, attention @ other.traits, self._moves(attention, back, side)]
        is_word = side.is_word[..., None]
        compared = functional.gelu(self.compare(torch.cat([*contrast, *(3 * fact for fact in facts)], 2))) * is_word
        near = functional.gelu(self.near(compared.mT)) * is_word.mT
        in_context = near + functional.gelu(self.further(near))
        return self.score(torch.cat([in_context.mT, compared], 2))

    @staticmethod
    def _pooled(scores: Tensor, side: Side) -> Tensor:
        sizes = functional.softplus(scores) * side.is_word[..., None]
        length = side.is_word.sum(1, keepdim=True)
        return torch.cat([sizes.amax(1), sizes.sum(1) / length, sizes.sum(1).log1p(), length.log() / 2], 1)

    def forward(self, batch: Batch) -> Scores:
        first, second = batch.first, batch.second
        embedded1, embedded2 = self._embedded(first), self._embedded(second)
        links = self._links(batch, embedded1, embedded2)
        # It starts as attention by cosine, and learns a correction.
        logits = 8 * links[..., :2].sum(3) + 4 * self.attend(functional.relu(self.link(links))).squeeze(3)
        forward = (logits - FAR * ~second.is_word[:, None]).softmax(2)
        backward = (logits - FAR * ~first.is_word[..., None]).softmax(1)
        scores1 = self._word_scores((first, second), (embedded1, embedded2), links, (forward, backward))
        scores2 = self._word_scores(
            (second, first), (embedded2, embedded1), links.transpose(1, 2), (backward.mT, forward.mT)
        )
        pooled1, pooled2 = self._pooled(scores1, first), self._pooled(scores2, second)
        cosines = 6 * (batch.cosines - 0.7)  # about standardised
        both = torch.cat([torch.maximum(pooled1, pooled2), torch.minimum(pooled1, pooled2), cosines], 1)
        unexplained = scores1[..., 0] - FAR * ~first.is_word, scores2[..., 0] - FAR * ~second.is_word
        return Scores(self.weigh(both).squeeze(1), unexplained)


class Alignment(NamedTuple):
    log_odds: float
    unexplained: tuple[Array, Array]


def weights_of(aligner: nn.Module) -> Weights:
    return Weights({name: tensor.numpy().copy() for name, tensor in aligner.state_dict().items()})


@lru_cache(maxsize=4)
def _aligner(weights: Weights) -> Aligner:
    with torch.device("meta"):  # which draws no random numbers
        aligner = Aligner(weights.named["embed.weight"].shape[1])
    aligner.load_state_dict({name: torch.tensor(array) for name, array in weights.named.items()}, assign=True)
    return aligner.eval()


@torch.inference_mode()
def align(weights: Weights, pairings: Sequence[Pairing]) -> list[Alignment]:
    aligner = _aligner(weights)
    alignments: dict[int, Alignment] = {}
    for places in by_length(pairings, WORDS_IN_A_BATCH):
        scores = aligner(batch_of([pairings[place] for place in places]))
        unexplained1, unexplained2 = (side.numpy() for side in scores.unexplained)
        for row, (place, log_odds) in enumerate(zip(places, scores.log_odds.tolist())):
            height, width, _ = pairings[place].likenesses.shape
            alignments[place] = Alignment(log_odds, (unexplained1[row, :height], unexplained2[row, :width]))
    return [alignments[place] for place in range(len(pairings))]
