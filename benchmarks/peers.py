"""The taggers that a user could install instead, each set up to do its best."""

import os
from collections.abc import Sequence
from functools import cached_property
from importlib.metadata import version
from pathlib import Path
from typing import Any, Protocol

import numpy as np
import regex

from qner.entities import Span
from qner.files import atomic
from qner.techniques.network import import_runtime
from qner.training.downloads import default_cache
from qner.words import batches

CACHE = default_cache() / "benchmarks"
os.environ |= {"HF_HUB_DISABLE_TELEMETRY": "1", "TRANSFORMERS_VERBOSITY": "error"}

_SPACY_LABELS = {"PERSON": "PER", "GPE": "LOC", "LOC": "LOC", "FAC": "LOC", "ORG": "ORG"}
_NOT_NER = ("tok2vec", "tagger", "parser", "senter", "attribute_ruler", "lemmatizer")
# Words as CoNLL has them: U.S., AT&T, O'Neal and Coca-Cola are one each, and 's is its own.
_WORD = regex.compile(r"(?:\p{L}\.){2,}|\w+(?:(?:[-&.]|['’](?![sS]\b))\w+)*|['’][sS]\b|\S")


class Peer(Protocol):
    @property
    def key(self) -> str:
        """Names the model and its version, and so its cached guesses."""

    def guess(self, texts: Sequence[str]) -> list[list[Span]]:
        """What the model says of each text, in its own units and labels."""

    def spans(self, text: str, guesses: Sequence[Span]) -> list[Span]:
        """Those guesses as whole names, with our labels."""


class Spacy:
    """Only the components that find names run, unless `whole`."""

    def __init__(self, package: str, *, whole: bool = False, batch: int = 256) -> None:
        self._package, self._excluded, self._batch = package, () if whole else _NOT_NER, batch

    @property
    def key(self) -> str:
        return f"{self._package}-{version(self._package)}{'' if self._excluded else '-whole'}"

    def guess(self, texts: Sequence[str]) -> list[list[Span]]:
        order = sorted(range(len(texts)), key=lambda i: len(texts[i]))
        piped = self._pipeline.pipe((texts[i] for i in order), batch_size=self._batch)
        docs = dict(zip(order, piped, strict=True))
        return [
            [Span(e.start_char, e.end_char, e.label_) for e in docs[i].ents]
            for i in range(len(texts))
        ]

    def spans(self, text: str, guesses: Sequence[Span]) -> list[Span]:
        return [
            g._replace(label=_SPACY_LABELS[g.label]) for g in guesses if g.label in _SPACY_LABELS
        ]

    @cached_property
    def _pipeline(self) -> Any:
        import spacy

        return spacy.load(self._package, exclude=self._excluded)


class Bert:
    """A word takes the tag of its first piece, as in these models' training."""

    _batch_pieces = 512

    def __init__(self, model: str, revision: str) -> None:
        self._source = {"pretrained_model_name_or_path": model, "revision": revision}
        self.key = f"{model.partition('/')[2]}-{revision[:8]}-{type(self).__name__.lower()}"

    def guess(self, texts: Sequence[str]) -> list[list[Span]]:
        encoded = self._tokenizer(list(texts), truncation=True).encodings
        lengths = [len(pieces) for pieces in encoded]
        guesses: list[list[Span]] = [[] for _ in texts]
        for batch in batches(range(len(texts)), lengths, self._batch_pieces):
            ids = np.zeros((len(batch), lengths[batch[-1]]), np.int64)
            for row, i in zip(ids, batch, strict=True):
                row[: lengths[i]] = encoded[i].ids
            for i, best in zip(batch, self._logits(ids).argmax(axis=2).tolist(), strict=True):
                tagged = zip(encoded[i].offsets, map(self._tags.get, best), strict=False)
                guesses[i] = [Span(a, b, tag) for (a, b), tag in tagged if a < b and tag != "O"]
        return guesses

    def spans(self, text: str, guesses: Sequence[Span]) -> list[Span]:
        tags = {guess.start: guess.label for guess in guesses}
        names: list[Span] = []
        previous = ""
        for word in _WORD.finditer(text):
            prefix, _, label = tags.get(word.start(), "O").partition("-")
            if prefix == "I" and label == previous:
                names[-1] = names[-1]._replace(end=word.end())
            elif label:
                names.append(Span(word.start(), word.end(), label))
            previous = label
        return [name for name in names if name.label != "MISC"]

    def _logits(self, ids: np.ndarray) -> np.ndarray:
        import torch

        with torch.inference_mode():
            return self._model(torch.from_numpy(ids), torch.from_numpy(ids > 0)).logits.numpy()

    @cached_property
    def _tokenizer(self) -> Any:
        from transformers import AutoTokenizer

        return AutoTokenizer.from_pretrained(**self._source)

    @cached_property
    def _tags(self) -> Any:
        from transformers import AutoConfig

        return AutoConfig.from_pretrained(**self._source).id2label

    @cached_property
    def _model(self) -> Any:
        from transformers import AutoModelForTokenClassification

        return AutoModelForTokenClassification.from_pretrained(**self._source).eval()


class Int8Bert(Bert):
    """The same model, exported once to ONNX with fused operators and dynamic int8."""

    _spared: Sequence[str] = ()

    def _logits(self, ids: np.ndarray) -> np.ndarray:
        return self._session.run(None, {"input_ids": ids, "attention_mask": np.sign(ids)})[0]

    @cached_property
    def _session(self) -> Any:
        runtime, path = import_runtime(), CACHE / f"{self.key}.onnx"
        if not path.exists():
            with atomic(path) as draft:
                self._export(draft)
        options = runtime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        return runtime.InferenceSession(path, options, providers=["CPUExecutionProvider"])

    def _export(self, path: Path) -> None:
        import torch
        from onnxruntime.quantization import quantize_dynamic
        from onnxruntime.transformers.optimizer import optimize_model

        names, ids = ["input_ids", "attention_mask"], torch.tensor([[101, 2040, 102, 0]] * 2)
        torch.onnx.export(
            self._model,
            (ids, ids.sign()),
            path,
            input_names=names,
            dynamic_axes={name: {0: "texts", 1: "pieces"} for name in names},
            dynamo=False,
        )
        optimize_model(str(path), "bert", opt_level=0).save_model_to_file(str(path))
        # The fused operators do not declare their types, which are all 1, or float32.
        options = {"per_channel": True, "extra_options": {"DefaultTensorType": 1}}
        quantize_dynamic(path, path, nodes_to_exclude=[*self._spared], **options)


class MixedBert(Int8Bert):
    """Slower and more accurate: the matrices that suffer most from int8 stay in float32."""

    _spared = tuple(f"/bert/encoder/layer.{i}/output/dense/MatMul" for i in range(12))


_UNCASED = "dslim/bert-base-NER-uncased", "301540b48433e31000058882c971ddd7bc726547"
PEERS: dict[str, Peer] = {
    "spaCy sm": Spacy("en_core_web_sm"),
    "spaCy sm, whole pipeline": Spacy("en_core_web_sm", whole=True),
    "spaCy lg": Spacy("en_core_web_lg"),
    "spaCy trf": Spacy("en_core_web_trf", batch=16),  # Small batches are less padding.
    "BERT cased": Bert("dslim/bert-base-NER", "d1a3e8f13f8c3566299d95fcfc9a8d2382a9affc"),
    "BERT uncased": Bert(*_UNCASED),
    "BERT uncased, int8": Int8Bert(*_UNCASED),
    "BERT uncased, partly int8": MixedBert(*_UNCASED),
}
