"""One training loop for the teacher and its student."""

from collections.abc import Sequence
from random import Random
from typing import Any

import torch
from torch import Tensor, nn

from qner.tokens import Sentence
from qner.training.lessons import Lesson, pad, shuffled_batches, unpad
from qner.training.progress import progress_bar
from qner.training.teaching.inputs import Embedder
from qner.words import batches

_WARM_UP = 0.04
# The layers that were pretrained learn more gently than those that start from nothing.
_PRETRAINED = "network.layers"


class Learner(nn.Module):
    """An embedder, and a network that gives log probabilities, a `length` and `extra_inputs`."""

    def __init__(self, embedder: Embedder, network: Any) -> None:
        super().__init__()
        self.embedder, self.network = embedder, network

    def inputs(self, sentences: Sequence[Sentence]) -> dict[str, Tensor]:
        words, matches = self.embedder(sentences)
        return {"words": words, "matches": matches, **self.network.extra_inputs(sentences)}

    def forward(self, sentences: Sequence[Sentence]) -> Tensor:
        inputs = self.inputs(sentences)
        with torch.autocast("cpu", torch.bfloat16):
            return self.network(**inputs)

    def fit(
        self,
        epochs: Sequence[Sequence[Lesson]],
        *,
        rate: float,
        pretrained_rate: float = 0.0,
        cells: int,
        seed: int,
    ) -> None:
        """Learn from each epoch's lessons in turn, at a rate that rises and then falls to zero."""
        random = Random(seed)
        steps = [
            batch
            for lessons in epochs
            for batch in shuffled_batches(
                lessons, cells, random, lambda x: self.network.length(x.sentence)
            )
        ]
        groups: dict[float, list[Tensor]] = {rate: [], pretrained_rate: []}
        for name, weights in self.named_parameters():
            if weights.requires_grad:
                groups[pretrained_rate if name.startswith(_PRETRAINED) else rate].append(weights)
        optimiser = torch.optim.AdamW(
            [{"params": params, "lr": lr} for lr, params in groups.items()],
            betas=(0.9, 0.98),
            weight_decay=0.03,
            fused=True,
        )
        schedule = torch.optim.lr_scheduler.LambdaLR(
            optimiser, lambda i: min((i + 1) / (_WARM_UP * len(steps)), 1 - i / len(steps))
        )
        self.train()
        with progress_bar("Learning", len(steps)) as advance:
            for lessons in steps:
                targets = torch.from_numpy(pad([lesson.targets for lesson in lessons]))
                (-(targets * self([x.sentence for x in lessons])).sum() / cells).backward()
                nn.utils.clip_grad_norm_(self.parameters(), 1.0, foreach=True)
                optimiser.step()
                optimiser.zero_grad()
                schedule.step()
                advance()

    @torch.no_grad()
    def label(self, sentences: Sequence[Sentence]) -> list[Lesson]:
        """Lessons whose targets are this model's probabilities."""
        self.eval()
        lengths = [self.network.length(sentence) for sentence in sentences]
        chosen, beliefs = list(batches(range(len(sentences)), lengths, 1500)), []
        with progress_bar("Labelling", len(chosen)) as advance:
            for batch in chosen:
                beliefs.append((batch, self([sentences[i] for i in batch]).exp().numpy()))
                advance()
        return list(map(Lesson, sentences, unpad(beliefs, sentences)))
