"""The published weights that training starts from: MiniLM, and BART for the teacher."""

from typing import Any

import torch
from huggingface_hub import hf_hub_download
from safetensors.torch import load_file
from tokenizers import Tokenizer

from model.pointer.nets.bart import Bart, Shape
from model.pointer.nets.encoder import Encoder
from model.pointer.nets.transformer import Transformer
from model.pointer.settings import Settings
from model.pointer.text.vocabulary import SPECIAL, Vocabulary
from model.training.feeding import choose_device

MINILM = "sentence-transformers/all-MiniLM-L6-v2"
BART = "facebook/bart-large-cnn"


def minilm_tokenizer() -> Tokenizer:
    return Tokenizer.from_file(hf_hub_download(MINILM, "tokenizer.json"))


def minilm_encoder() -> Encoder:
    weights = load_file(hf_hub_download(MINILM, "model.safetensors"))
    encoder = Encoder(len(weights["embeddings.word_embeddings.weight"]), 384, 6)
    encoder.load_bert(weights)
    return encoder


def from_minilm(vocabulary: Vocabulary) -> Transformer:
    encoder = minilm_encoder()
    network = Transformer(Settings(encoder.pieces.num_embeddings, len(vocabulary.words)))
    network.encoder = encoder
    with torch.no_grad():
        for i, word in enumerate(vocabulary.words[len(SPECIAL) :], len(SPECIAL)):
            token_ids = list(vocabulary.tokenize(word)[0])
            network.words.weight[i] = encoder.pieces.weight[token_ids].mean(0)
    return network


def topic_encoder() -> Encoder:
    return minilm_encoder().eval().requires_grad_(False).to(choose_device())


def bart() -> Bart:
    with choose_device():
        network = Bart(Shape())
    network.load_pretrained(load_file(hf_hub_download(BART, "model.safetensors")))
    return network


def bart_tokenizer() -> Any:
    return Tokenizer.from_file(hf_hub_download(BART, "tokenizer.json")).compile()
