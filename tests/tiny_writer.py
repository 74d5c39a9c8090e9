"""A writer small enough to build in a moment, with the real graph, search and folder layout.

Its weights are random, except that the first layer is wired to lead each word of TITLE to the
next. So it finds every title vague, drafts TITLE or a variant of it, and grades that highly.
"""

import json

import ml_dtypes
import numpy as np
from safetensors.numpy import save_file
from tokenizers import Tokenizer

from model.writer.build import build
from model.writer.folder import ADAPTER, version_of
from model.writer.tokens import Layout

TITLE = "Why does this code not do what it should?"
WORDS = (
    "good grammar noise prefix vague keywords error story paste long mismatch hopeless "
    "worse same better excellent Why does this code not do what it should program title python"
)
WIDTH, INNER, LAYERS, HEADS, KV_HEADS, HEAD_SIZE, RANK = 128, 256, 2, 2, 1, 64, 16
SPREADS = {"qkv": 0.15, "out": 0.002, "gate_up": 0.05, "down": 0.0005}  # of the random weights
MATRICES = {  # as the adapter groups them: {base's name: outputs}, inputs
    "qkv": ({"self_attn.q": WIDTH, "self_attn.k": HEAD_SIZE, "self_attn.v": HEAD_SIZE}, WIDTH),
    "out": ({"self_attn.o": WIDTH}, WIDTH),
    "gate_up": ({"mlp.gate": INNER, "mlp.up": INNER}, WIDTH),
    "down": ({"mlp.down": WIDTH}, INNER),
}


def _write_tokenizer(path):
    """Bytes, and a few whole words. Returns how many tokens there are."""
    printable = [*range(33, 127), *range(161, 173), *range(174, 256)]
    alphabet = map(chr, [*printable, *range(256, 512 - len(printable))])
    special = ["<|endoftext|>", "<|im_start|>", "<|im_end|>"]
    pieces = [*special, *alphabet, *("Ġ" + word for word in WORDS.split())]
    vocabulary = {piece: i for i, piece in enumerate(pieces)}
    bytewise = {"type": "ByteLevel", "add_prefix_space": False, "trim_offsets": True}
    model = {"type": "BPE", "vocab": vocabulary, "merges": [], "ignore_merges": True}
    saved = {"version": "1.0", "model": model, "pre_tokenizer": bytewise, "decoder": bytewise}
    tokenizer = Tokenizer.from_str(json.dumps(saved))
    tokenizer.add_special_tokens(special)
    tokenizer.save(path)
    return len(pieces)


def _wire(tensors, layout):
    """One unit of the first layer for each pair: it fires on a token and adds its follower."""
    title = [*layout.encode(":"), *layout.line(TITLE)]
    pairs = [*zip(title, title[1:], strict=False)]
    pairs += [(layout.newline, layout.labels["vague"]), (layout.newline, layout.grades["ready"])]
    pairs += [layout.encode(" this program"), layout.encode(" program not")]
    words = tensors["model.embed_tokens.weight"]
    for unit, (token, follower) in enumerate(pairs):
        tensors["model.layers.0.mlp.gate_proj.weight"][unit] = words[token]
        tensors["model.layers.0.mlp.up_proj.weight"][unit] = words[token]
        tensors["model.layers.0.mlp.down_proj.weight"][:, unit] = words[follower] / 100


def tiny_base(folder):
    """Write a base model, as the hub holds one, and an `adapter.safetensors` for it."""
    folder.mkdir(parents=True, exist_ok=True)
    random = np.random.default_rng(0)
    config = {
        "vocab_size": _write_tokenizer(folder / "tokenizer.json"),
        "hidden_size": WIDTH,
        "intermediate_size": INNER,
        "num_hidden_layers": LAYERS,
        "num_attention_heads": HEADS,
        "num_key_value_heads": KV_HEADS,
        "rms_norm_eps": 1e-5,
        "rope_theta": 130_000,
    }
    base = {
        "model.embed_tokens.weight": random.choice([-0.15, 0.15], (config["vocab_size"], WIDTH)),
        "model.norm.weight": random.uniform(0.8, 1.2, WIDTH),
    }
    adapter = {}
    for layer in (f"layers.{i}" for i in range(LAYERS)):
        for norm in ("input_layernorm", "post_attention_layernorm"):
            base[f"model.{layer}.{norm}.weight"] = random.uniform(0.8, 1.2, WIDTH)
        for adapted, (parts, inputs) in MATRICES.items():
            spread = SPREADS[adapted]
            for part, outputs in parts.items():
                matrix = random.normal(0, spread, (outputs, inputs))
                base[f"model.{layer}.{part}_proj.weight"] = matrix
            name, outputs = f"{layer}.{adapted}", sum(parts.values())
            adapter[f"{name}.a"] = random.integers(-127, 128, (RANK, inputs), np.int8)
            adapter[f"{name}.b"] = random.integers(-127, 128, (outputs, RANK), np.int8)
            adapter[f"{name}.a_scale"] = np.full((RANK, 1), 1e-3, np.float32)
            adapter[f"{name}.b_scale"] = np.full((1, RANK), spread / 100, np.float32)
    _wire(base, Layout(folder / "tokenizer.json"))
    base = {name: tensor.astype(ml_dtypes.bfloat16) for name, tensor in base.items()}
    save_file(base, folder / "model.safetensors")
    save_file(adapter, folder / "adapter.safetensors")
    (folder / "config.json").write_text(json.dumps(config))
    return folder


def tiny_writer(folder, cuda=False):
    """Build one in `folder`, for `Drafter(folder)` or `--model`. Its base is in `folder/base`."""
    base = tiny_base(folder / "base")
    build(base, base / "adapter.safetensors", folder, cuda)
    return folder


def install_tiny_writer(models_folder):
    """Build one where `store.installed()` finds it, once BOT_MODELS is `models_folder`."""
    return tiny_writer(models_folder / version_of(ADAPTER))
