"""Turn a trained network into weights that serve without torch."""

import tempfile
import warnings
from pathlib import Path

import numpy as np
import torch

from qner.techniques import Weights
from qner.techniques.network import import_runtime
from qner.tokens import text_to_sentence
from qner.training.teaching.learner import Learner
from qner.training.teaching.transformer import Transformer

_PIECE_INPUTS = ("pieces", "owners")


def export(learner: Learner) -> Weights:
    network, embedder = learner.network.eval(), learner.embedder.eval()
    is_transformer = isinstance(network, Transformer)
    embeddings = embedder.weight.detach().numpy()
    unit = float(np.abs(embeddings).max() / 127)
    arrays = {
        "table": embedder.table.entries,
        "embeddings": (embeddings / unit).round().astype("i1"),
    }
    arrays["embeddings"][0] = 0
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "network.onnx")
        _trace(learner, path)
        _quantise(path)
        if is_transformer:
            arrays["pieces.txt"] = np.frombuffer("\n".join(network.vocabulary).encode(), np.uint8)
        arrays["network.onnx"] = np.fromfile(path, np.uint8)
    kind = "transformer" if is_transformer else "bilstm"
    return Weights(kind, {"unit": unit}, arrays, embedder.lexicon)


def _trace(learner: Learner, path: Path) -> None:
    inputs = learner.inputs([text_to_sentence("Who founded Zorbex in Lisbon?")])
    axes = {name: {1: "pieces" if name in _PIECE_INPUTS else "columns"} for name in inputs}
    # The tracing exporter is deprecated, but it keeps an LSTM as one operator of any length.
    with warnings.catch_warnings(action="ignore"), torch.no_grad():
        torch.onnx.export(
            learner.network,
            tuple(inputs.values()),
            path,
            input_names=list(inputs),
            output_names=["scores"],
            dynamic_axes={**axes, "scores": axes["words"]},
            opset_version=20,
            dynamo=False,
        )


def _quantise(path: Path) -> None:
    import_runtime()
    from onnxruntime.quantization import quantize_dynamic

    # Seven bits, since eight can overflow on processors without VNNI.
    quantize_dynamic(path, path, per_channel=True, reduce_range=True)
