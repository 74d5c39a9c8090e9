"""The Llama as one ONNX graph, which reads a question and takes each step of the search alike.

The new tokens of all questions in a pass are packed into one list for the matrix products. Only
attention sees them padded to [questions, width], since each question has its own cache.
"""

import numpy as np
from onnx import TensorProto

from model.writer.folder import CANDIDATES, MAX_POSITIONS, cache_names
from model.writer.operators import MICROSOFT, FloatGraph
from model.writer.weights import Layer, Weights


class LlamaWriter:
    def __init__(self, graph: FloatGraph, weights: Weights) -> None:
        self.graph, self.config = graph, weights.config
        self._declare_inputs()
        half = self.config.head_size // 2
        rates = self.config.rope_theta ** -(np.arange(half) / half)
        angles = np.outer(np.arange(MAX_POSITIONS), rates)
        self.rotary = [graph.weight(f(angles).astype(graph.dtype)) for f in (np.cos, np.sin)]
        self.ones = graph.constant(np.ones(self.config.hidden_size), graph.dtype)
        table = graph.weight(weights.embeddings().astype(np.float16))
        self.hidden = graph.cast(graph.op("Gather", table, "tokens"), graph.dtype)

    def _declare_inputs(self) -> None:
        declare = self.graph.input
        declare("tokens", TensorProto.INT64, "tokens")
        declare("padded", TensorProto.INT64, "questions", "width")  # indices into `tokens`
        declare("unpadded", TensorProto.INT64, "tokens")  # indices into the flattened `padded`
        declare("positions", TensorProto.INT64, "questions", "width")
        declare("mask", TensorProto.FLOAT16, "questions", 1, "width", "longest")
        declare("new_counts", TensorProto.INT32, "questions")
        declare("last_indices", TensorProto.INT32, "questions")  # in the cache, after this pass
        declare("longest", TensorProto.INT32)
        declare("wanted", TensorProto.INT64, "wanted")  # the tokens whose outputs are needed
        declare("classes", TensorProto.INT64, "classes")  # the ids of the labels and the grades

    def _normalised(self) -> str:
        epsilon = self.config.rms_norm_eps
        return self.graph.op(
            "SimplifiedLayerNormalization", self.hidden, self.ones, epsilon=epsilon
        )

    def _attention(self, index: int, layer: Layer, rows: str) -> str:
        graph, config = self.graph, self.config
        packed = graph.project_normalised(self._normalised(), layer.query, layer.key, layer.value)
        query, key, value = (graph.op("Gather", x, "padded") for x in packed)
        query, key = (
            graph.op("RotaryEmbedding", x, "positions", *self.rotary, domain=MICROSOFT)
            for x in (query, key)
        )
        shape = "questions", config.num_key_value_heads, "capacity", config.head_size
        past = [graph.input(name, TensorProto.FLOAT16, *shape) for name in cache_names(index)]
        present = [graph.output(f"new_{name}", TensorProto.FLOAT16) for name in past]
        attended = graph.op(
            "GroupQueryAttention",
            *(graph.cast(x, np.float16) for x in (query, key, value)),
            *(*past, "last_indices", "longest", "", "", "", "mask"),  # "" skips an optional input
            *("", "", "", "", "", "new_counts"),
            outputs=(f"attended{index}", *present),
            domain=MICROSOFT,
            num_heads=config.num_attention_heads,
            kv_num_heads=config.num_key_value_heads,
        )
        flat = graph.op("Reshape", attended, graph.constant([-1, config.hidden_size]))
        return graph.project(graph.cast(graph.op("Gather", flat, rows), graph.dtype), layer.out)

    def add_layer(self, index: int, layer: Layer) -> None:
        graph = self.graph
        if index < self.config.num_hidden_layers - 1:
            attended = self._attention(index, layer, "unpadded")
        else:  # once their keys and values are cached, most tokens have no more work to do
            attended = self._attention(index, layer, graph.op("Gather", "unpadded", "wanted"))
            self.hidden = graph.op("Gather", self.hidden, "wanted")
        self.hidden = graph.op("Add", self.hidden, attended)
        gate, up = graph.project_normalised(self._normalised(), layer.gate, layer.up)
        gated = graph.op(
            "Mul", graph.op("QuickGelu", gate, alpha=1.0, domain=MICROSOFT), up
        )  # SiLU
        self.hidden = graph.op("Add", self.hidden, graph.project_spiky(gated, layer.down))

    def add_head(self, weights: Weights) -> None:
        graph = self.graph
        (logits,) = graph.project_normalised(self._normalised(), weights.head())
        log_probs = graph.op("LogSoftmax", graph.cast(logits, np.float32))
        best = graph.output("best", TensorProto.FLOAT), graph.output("chosen", TensorProto.INT64)
        graph.op("TopK", log_probs, graph.constant([CANDIDATES]), outputs=best)
        of_classes = graph.output("of_classes", TensorProto.FLOAT)
        graph.op("Gather", log_probs, "classes", axis=1, outputs=(of_classes,))
