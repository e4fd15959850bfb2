"""The small recurrent network that answers most questions."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from qner.lexicon import MATCH_WIDTH
from qner.tags import TAGS
from qner.tokens import Sentence


class Student(nn.Module):
    def __init__(self, word_width: int, *, hidden: int, layers: int, dropout: float) -> None:
        super().__init__()
        width = hidden + hidden // 2
        self.evidence = nn.Sequential(
            nn.Linear(word_width + MATCH_WIDTH, width), nn.LayerNorm(width), nn.Dropout(dropout)
        )
        self.lstm = nn.LSTM(width, hidden, layers, bidirectional=True)
        self.head = nn.Sequential(nn.Dropout(dropout), nn.Linear(2 * hidden, len(TAGS)))

    def length(self, sentence: Sentence) -> int:
        return len(sentence.words)

    def extra_inputs(self, sentences: Sequence[Sentence]) -> dict[str, Tensor]:
        return {}

    def forward(self, words: Tensor, matches: Tensor) -> Tensor:
        """Padding is not masked: a training batch has next to none, and a served one has none."""
        evidence = self.evidence(torch.cat([words, matches.float()], dim=-1))
        states, _ = self.lstm(evidence.transpose(0, 1))
        return self.head(states.transpose(0, 1)).float().log_softmax(dim=-1)
