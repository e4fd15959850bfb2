"""One training loop for the teacher and its students."""

from collections.abc import Iterator, Sequence
from random import Random
from typing import Any

import numpy as np
import torch
from rich.progress import track
from torch import Tensor, nn

from qner.tags import TAGS
from qner.tokens import Sentence
from qner.training.lessons import Lesson
from qner.training.teaching.inputs import Embedder

_WARM_UP = 0.04
# The layers that were pretrained learn more gently than those that start from nothing.
_PRETRAINED = "network.upper"


class Learner(nn.Module):
    """An embedder and a network, which must offer `length` and `extra_inputs`."""

    def __init__(self, embedder: Embedder, network: Any) -> None:
        super().__init__()
        self.embedder, self.network = embedder, network

    def inputs(self, sentences: Sequence[Sentence]) -> dict[str, Tensor]:
        words, matches = self.embedder(sentences)
        return {"words": words, "matches": matches, **self.network.extra_inputs(sentences)}

    def forward(self, sentences: Sequence[Sentence]) -> Tensor:
        inputs = self.inputs(sentences)
        with torch.autocast("cpu", torch.bfloat16):
            return self.network(**inputs).float()

    def fit(
        self,
        epochs: Sequence[Sequence[Lesson]],
        *,
        rate: float,
        pretrained_rate: float = 0.0,
        batch_words: int,
        seed: int,
    ) -> None:
        """Learn from each epoch's lessons in turn, at a rate that rises and then falls to zero."""
        random = Random(seed)
        steps = []
        for lessons in epochs:
            batches = list(self._batches([lesson.sentence for lesson in lessons], batch_words))
            random.shuffle(batches)
            steps += [[lessons[i] for i in batch] for batch in batches]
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
        for lessons in track(steps, "Learning"):
            (self._loss(lessons) / batch_words).backward()
            nn.utils.clip_grad_norm_(self.parameters(), 1.0, foreach=True)
            optimiser.step()
            optimiser.zero_grad()
            schedule.step()

    @torch.no_grad()
    def label(self, sentences: Sequence[Sentence]) -> list[Lesson]:
        """Lessons whose targets are this model's probabilities."""
        self.eval()
        targets: dict[int, np.ndarray] = {}
        for batch in track(list(self._batches(sentences, 3000)), "Labelling"):
            odds = self([sentences[i] for i in batch]).softmax(dim=-1).half().numpy()
            for i, row in zip(batch, odds, strict=True):
                targets[i] = row[1 : len(sentences[i].words) + 1].copy()
        return [Lesson(sentence, targets[i]) for i, sentence in enumerate(sentences)]

    def _loss(self, lessons: Sequence[Lesson]) -> Tensor:
        scores = self([lesson.sentence for lesson in lessons])
        targets = np.zeros((*scores.shape[:2], len(TAGS)), np.float32)
        for row, lesson in zip(targets, lessons, strict=True):
            row[1 : len(lesson.targets) + 1] = lesson.targets
        return -(torch.from_numpy(targets) * scores.log_softmax(dim=-1)).sum()

    def _batches(self, sentences: Sequence[Sentence], size: int) -> Iterator[list[int]]:
        """Indices of sentences of like length, about `size` positions to a batch."""
        lengths = [self.network.length(sentence) for sentence in sentences]
        order = torch.randperm(len(lengths)).tolist()
        batch: list[int] = []
        for i in sorted(order, key=lengths.__getitem__):
            batch.append(i)
            if len(batch) * lengths[i] >= size:
                yield batch
                batch = []
        if batch:
            yield batch
