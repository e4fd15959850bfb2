"""A pretrained transformer that also reads our lexicon: the teacher, and the second opinion."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence
from transformers import AutoModel, AutoTokenizer

from qner.lexicon import MATCH_WIDTH
from qner.pieces import WordPieces
from qner.tags import TAGS
from qner.tokens import Sentence

_EVIDENCE = 128
_HEAD = 256


class Transformer(nn.Module):
    """The lexicon's evidence is added to the input, and read again by the head."""

    def __init__(self, pretrained: str, word_width: int) -> None:
        super().__init__()
        bert = AutoModel.from_pretrained(
            pretrained,
            attn_implementation="eager",
            attention_probs_dropout_prob=0.0,
            hidden_dropout_prob=0.0,
        )
        ids = AutoTokenizer.from_pretrained(pretrained).get_vocab()
        self.vocabulary = sorted(ids, key=ids.__getitem__)
        self._pieces = WordPieces(self.vocabulary)
        self.embeddings = bert.embeddings.requires_grad_(False)
        self.layers = bert.encoder.layer
        hidden = bert.config.hidden_size
        self.evidence = nn.Sequential(nn.Linear(word_width + MATCH_WIDTH, _EVIDENCE), nn.ReLU())
        self.inject = nn.Linear(_EVIDENCE, hidden, bias=False)
        nn.init.zeros_(self.inject.weight)
        self.head = nn.Sequential(
            nn.Linear(hidden + _EVIDENCE, _HEAD), nn.ReLU(), nn.Linear(_HEAD, len(TAGS))
        )

    def length(self, sentence: Sentence) -> int:
        return len(self._pieces.encode(sentence.words)[0]) - 2

    def extra_inputs(self, sentences: Sequence[Sentence]) -> dict[str, Tensor]:
        encoded = zip(*(self._pieces.encode(words) for words, _ in sentences), strict=True)
        return {
            name: pad_sequence([torch.from_numpy(row) for row in rows], batch_first=True)
            for name, rows in zip(("pieces", "owners", "firsts"), encoded, strict=True)
        }

    def forward(
        self, words: Tensor, matches: Tensor, pieces: Tensor, owners: Tensor, firsts: Tensor
    ) -> Tensor:
        evidence = self.evidence(torch.cat([words, matches.float()], dim=-1))
        mask = (pieces == 0)[:, None, None, :] * -1e4
        hidden = self.embeddings(pieces) + self.inject(_pick(evidence, owners))
        for layer in self.layers:
            hidden = layer(hidden, mask)
        scores = self.head(torch.cat([_pick(hidden, firsts), evidence.float()], dim=-1))
        return scores.float().log_softmax(dim=-1)


def _pick(rows: Tensor, places: Tensor) -> Tensor:
    return rows.gather(1, places[..., None].expand(-1, -1, rows.shape[-1]))
