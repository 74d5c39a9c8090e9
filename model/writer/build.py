"""Merge an adapter into the base model, and write the folder that is served."""

import os
import shutil
from contextlib import ExitStack
from pathlib import Path

from tqdm import trange

from model.drafting.manifest import MANIFEST
from model.writer.folder import (
    FLOAT16,
    INT8,
    TOKENIZER,
    Config,
    graph_file,
    version_of,
    weights_file,
    write_manifest,
)
from model.writer.graph import LlamaWriter
from model.writer.operators import FloatGraph, Int8Graph
from model.writer.weights import Weights

GRAPHS = {INT8: Int8Graph, FLOAT16: FloatGraph}


def _write_graphs(weights: Weights, folder: Path, precisions: list[str]) -> None:
    with ExitStack() as files:
        writers = {}
        for precision in precisions:
            name = weights_file(precision)
            graph = GRAPHS[precision](files.enter_context((folder / name).open("wb")), name)
            writers[precision] = LlamaWriter(graph, weights)
        layers = weights.config.num_hidden_layers
        for index in trange(layers, desc="Building the writer", unit="layer", disable=None):
            layer = weights.layer(index)
            for writer in writers.values():
                writer.add_layer(index, layer)
        for precision, writer in writers.items():
            writer.add_head(weights)
            (folder / graph_file(precision)).write_bytes(writer.graph.model().SerializeToString())


def build(base: Path, adapter: Path, folder: Path, cuda: bool = False) -> None:
    """`base` holds a Llama's config.json, tokenizer.json and model.safetensors. With `cuda`,
    add the 16-bit weights. Other files in `folder` stay; it is no model until the very end."""
    config = Config.read(base / "config.json")
    weights = Weights(base / "model.safetensors", adapter, config)
    precisions = [INT8, FLOAT16] if cuda else [INT8]
    names = [TOKENIZER, *map(graph_file, precisions), *map(weights_file, precisions)]
    folder.mkdir(parents=True, exist_ok=True)
    for name in (MANIFEST, *names):  # a process that serves the old files keeps them
        (folder / name).unlink(missing_ok=True)
    shutil.copyfile(base / TOKENIZER, folder / TOKENIZER)
    _write_graphs(weights, folder, precisions)
    for name in names:
        with (folder / name).open("r+b") as file:
            os.fsync(file.fileno())
    write_manifest(folder, version_of(adapter), config, names)
