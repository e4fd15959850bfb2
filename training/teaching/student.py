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
        return {"lengths": torch.tensor([len(words) + 2 for words, _ in sentences]).int()}

    def forward(self, words: Tensor, matches: Tensor, lengths: Tensor) -> Tensor:
        evidence = self.evidence(torch.cat([words, matches.float()], dim=-1)).transpose(0, 1)
        if self.training:
            # Packing is several times slower, and a training batch has next to no padding.
            states, _ = self.lstm(evidence)
        else:
            packed = nn.utils.rnn.pack_padded_sequence(evidence, lengths, enforce_sorted=False)
            states, _ = nn.utils.rnn.pad_packed_sequence(self.lstm(packed)[0])
        return self.head(states.transpose(0, 1)).float().log_softmax(dim=-1)
