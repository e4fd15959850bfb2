"""Names that the caller knows better than the model does."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from qner.entities import LABELS, Entity
from qner.errors import DataError
from qner.tokens import folded_words, word_offsets

MOST_WORDS = 32
_LABEL = None  # The key of a name's label in the trie, which no word can be.


class Names:
    """Whole-word matches that ignore case and accents. A `None` label means "never an entity"."""

    def __init__(self, names: Iterable[tuple[str, str | None]]) -> None:
        self._trie: dict[str | None, Any] = {}
        for text, label in names:
            words = folded_words(text)
            if not 0 < len(words) <= MOST_WORDS:
                raise DataError(
                    f"The name {text[:60]!r} has {len(words)} words. Give 1 to {MOST_WORDS}."
                )
            if label is not None and label not in LABELS:
                raise DataError(f"The name {text!r} has the label {label!r}. Use PER, LOC or ORG.")
            node = self._trie
            for word in words:
                node = node.setdefault(word, {})
            node[_LABEL] = label

    def match(self, folded: Sequence[str]) -> Iterator[tuple[int, int, str | None]]:
        """Each match's first word, word past the last, and label. Leftmost, then longest, wins."""
        first = 0
        while first < len(folded):
            node, longest = self._trie, None
            for stop, word in enumerate(folded[first : first + MOST_WORDS], first + 1):
                if word not in node:
                    break
                node = node[word]
                if _LABEL in node:
                    longest = first, stop, node[_LABEL]
            if longest:
                yield longest
            first = longest[1] if longest else first + 1

    def apply(self, text: str, entities: list[Entity]) -> list[Entity]:
        """Put the names found in `text` in place of any entities that they overlap."""
        matches = list(self.match(folded_words(text)))
        if not matches:
            return entities
        offsets, taken, named = word_offsets(text), bytearray(len(text)), []
        for first, stop, label in matches:
            start, end = offsets[2 * first], offsets[2 * stop - 1]
            taken[start:end] = b"\1" * (end - start)
            if label:
                named.append(Entity(text[start:end], label, start, end, 1.0))
        kept = [entity for entity in entities if not any(taken[entity.start : entity.end])]
        return sorted(kept + named, key=lambda entity: entity.start)
