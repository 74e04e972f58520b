"""GAN-BERT's generator and discriminator (Croce, Castellucci and Basili, 2020) around a pair classifier."""

from typing import Any, NamedTuple

import torch
from torch import nn
from torch.nn import functional

from parmex_metrics import ParmexError

UNLABELLED = -100


class AdversarialLosses(NamedTuple):
    discriminator: torch.Tensor
    generator: torch.Tensor
    logits: torch.Tensor


def _head(model: Any) -> tuple[nn.Linear, nn.Linear]:
    """The classifier's own two layers are the discriminator, so that the trained model loads without the rest."""
    if model.config.model_type == "bert":
        return model.base_model.pooler.dense, model.classifier
    if model.config.model_type in ("roberta", "xlm-roberta", "camembert"):
        return model.classifier.dense, model.classifier.out_proj
    raise ParmexError(f"gan-bert needs a BERT or RoBERTa model, not {model.config.model_type}. See --model.")


class Adversarial(nn.Module):
    def __init__(self, model: Any) -> None:
        super().__init__()
        _head(model)
        width = model.config.hidden_size
        self.model = model
        self.generator = nn.Sequential(
            nn.Linear(width, width), nn.LeakyReLU(0.2), nn.Dropout(0.1), nn.Linear(width, width)
        )
        self.fake_class = nn.Linear(width, 1)

    def discriminate(self, states: torch.Tensor, frozen: bool = False) -> tuple[torch.Tensor, torch.Tensor]:
        """Features, and the log-probabilities of NP, P and fake."""

        def apply(layer: nn.Linear, inputs: torch.Tensor) -> torch.Tensor:
            if frozen:
                return functional.linear(inputs, layer.weight.detach(), layer.bias.detach())
            return layer(inputs)

        hidden, output = _head(self.model)
        features = torch.tanh(apply(hidden, states))
        features = functional.dropout(features, p=0.1, training=self.training)
        logits = torch.cat([apply(output, features), apply(self.fake_class, features)], dim=1)
        return features, logits.float().log_softmax(1)

    def losses(self, real: torch.Tensor, labels: torch.Tensor) -> AdversarialLosses:
        """The discriminator's and the generator's, each reaching only its own weights; and the logits of `real`."""
        rate = torch.rand(len(real), 1, device=real.device)
        noise = rate * (2 * torch.rand_like(real) - 1)
        fake = self.generator(noise)

        real_features, of_real = self.discriminate(real)
        _, of_fake = self.discriminate(fake.detach())
        supervised = functional.cross_entropy(of_real[:, :2], labels, ignore_index=UNLABELLED, reduction="sum")
        supervised = supervised / (labels != UNLABELLED).sum().clamp(min=1)
        discriminator = supervised - of_real[:, :2].logsumexp(1).mean() - of_fake[:, 2].mean()

        fake_features, fooled = self.discriminate(fake, frozen=True)
        feature_matching = (real_features.detach().mean(0) - fake_features.mean(0)).square().mean()
        generator = feature_matching - fooled[:, :2].logsumexp(1).mean()
        return AdversarialLosses(discriminator, generator, of_real[:, :2])

    def forward(self, labels: torch.Tensor, **inputs: torch.Tensor) -> dict[str, torch.Tensor]:
        inputs.pop("num_items_in_batch", None)
        first_tokens = self.model.base_model(**inputs).last_hidden_state[:, 0]
        losses = self.losses(first_tokens, labels)
        return {"loss": losses.discriminator + losses.generator, "logits": losses.logits}
