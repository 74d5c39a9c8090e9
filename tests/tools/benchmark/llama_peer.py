"""llama.cpp with the writer's own weights at Q4_0. This runs in the peer's environment.

`convert BASE OUT.gguf` writes its model. `serve MODEL.gguf THREADS` reads a prompt's token ids and
the token that ends a title from each line, and answers with one greedy title's ids.
"""

import ctypes
import json
import sys
from pathlib import Path

import gguf
import llama_cpp
import numpy as np

from model.writer.folder import ADAPTER, MAX_POSITIONS, Config
from model.writer.weights import Weights

MAX_STEPS = 40


def interleaved(matrix, head_size):
    """llama.cpp's rotary embedding pairs neighbouring channels, not the two halves of a head."""
    return (
        matrix.reshape(-1, 2, head_size // 2, matrix.shape[1]).swapaxes(1, 2).reshape(matrix.shape)
    )


def write_gguf(weights, path):
    config, writer = weights.config, gguf.GGUFWriter(path, "llama")
    writer.add_tokenizer_model("none")
    writer.add_vocab_size(config.vocab_size)
    writer.add_context_length(MAX_POSITIONS)
    writer.add_embedding_length(config.hidden_size)
    writer.add_feed_forward_length(config.intermediate_size)
    writer.add_block_count(config.num_hidden_layers)
    writer.add_head_count(config.num_attention_heads)
    writer.add_head_count_kv(config.num_key_value_heads)
    writer.add_layer_norm_rms_eps(config.rms_norm_eps)
    writer.add_rope_freq_base(config.rope_theta)

    def add(name, matrix):
        writer.add_tensor(f"{name}.weight", np.ascontiguousarray(matrix, np.float16))

    add("token_embd", weights.embeddings())
    add("output", weights.head())
    norms = ["output_norm"]
    for i in range(config.num_hidden_layers):
        layer = weights.layer(i)
        add(f"blk.{i}.attn_q", interleaved(layer.query, config.head_size))
        add(f"blk.{i}.attn_k", interleaved(layer.key, config.head_size))
        add(f"blk.{i}.attn_v", layer.value)
        add(f"blk.{i}.attn_output", layer.out)
        for name in ("gate", "up", "down"):
            add(f"blk.{i}.ffn_{name}", getattr(layer, name))
        norms += [f"blk.{i}.attn_norm", f"blk.{i}.ffn_norm"]
    for name in norms:  # their weights are folded into the matrices
        writer.add_tensor(f"{name}.weight", np.ones(config.hidden_size, np.float32))
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def convert(base, out):
    base, out = Path(base), Path(out)
    floats, rounded = out.with_suffix(".f16"), out.with_suffix(".partial")
    write_gguf(
        Weights(base / "model.safetensors", ADAPTER, Config.read(base / "config.json")), floats
    )
    options = llama_cpp.llama_model_quantize_default_params()
    options.ftype = llama_cpp.LLAMA_FTYPE_MOSTLY_Q4_0
    if llama_cpp.llama_model_quantize(bytes(floats), bytes(rounded), ctypes.byref(options)):
        raise SystemExit("llama.cpp could not quantise the model")
    floats.unlink()
    rounded.rename(out)


def serve(path, threads):
    threads = int(threads)
    model = llama_cpp.Llama(
        path, n_ctx=MAX_POSITIONS, n_threads=threads, n_threads_batch=threads, verbose=False
    )
    for line in sys.stdin:
        tokens, end = json.loads(line)
        model.reset()
        title = []
        while end not in title and len(title) < MAX_STEPS:
            model.eval(title[-1:] or tokens)
            logits = llama_cpp.llama_get_logits_ith(model.ctx, -1)
            title.append(int(np.ctypeslib.as_array(logits, (model.n_vocab(),)).argmax()))
        print(json.dumps(title), flush=True)


if __name__ == "__main__":
    {"convert": convert, "serve": serve}[sys.argv[1]](*sys.argv[2:])
