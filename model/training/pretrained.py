"""Start a network from the MiniLM sentence encoder, which also teaches its topic vectors."""

import torch
from huggingface_hub import hf_hub_download
from safetensors.torch import load_file
from tokenizers import Tokenizer
from torch import Tensor

from model.nets.encoder import Encoder
from model.nets.network import average
from model.nets.transformer import Transformer
from model.settings import Settings
from model.text.source import pad
from model.text.vocabulary import SPECIAL, Vocabulary
from model.training.loss import Teacher

REPOSITORY = "sentence-transformers/all-MiniLM-L6-v2"


def minilm_tokenizer() -> Tokenizer:
    return Tokenizer.from_file(hf_hub_download(REPOSITORY, "tokenizer.json"))


def minilm_encoder() -> Encoder:
    weights = load_file(hf_hub_download(REPOSITORY, "model.safetensors"))
    encoder = Encoder(len(weights["embeddings.word_embeddings.weight"]), 384, 6)
    encoder.load_bert(weights)
    return encoder


def from_minilm(vocabulary: Vocabulary) -> Transformer:
    encoder = minilm_encoder()
    network = Transformer(Settings(encoder.pieces.num_embeddings, len(vocabulary.words)))
    network.encoder = encoder
    with torch.no_grad():
        for i, word in enumerate(vocabulary.words[len(SPECIAL) :], len(SPECIAL)):
            network.words.weight[i] = encoder.pieces.weight[list(vocabulary.pieces(word)[0])].mean(
                0
            )
    return network


def minilm_teacher(vocabulary: Vocabulary, device: torch.device) -> Teacher:
    encoder = minilm_encoder().requires_grad_(False).to(device)

    def vectors(titles: list[str]) -> Tensor:
        ids = [vocabulary.compiled.encode(title).ids[:24] for title in titles]
        pieces = torch.from_numpy(pad(ids)).to(device)
        return average((pieces != 0)[:, None], encoder(pieces, torch.zeros_like(pieces)))[:, 0]

    return vectors
