"""SigLIP (Zhai and others, 2023): texts and pictures as vectors of unit length in one space."""

import json
import math
from collections.abc import Callable, Sequence
from functools import cache, cached_property, lru_cache
from pathlib import Path

import numpy as np

from analysis.resources import MissingResource, Model
from lelantus.collection.models.transformer import Array, Layers, map_weights

MODEL = Model(
    "google/siglip-base-patch16-224",
    "LELANTUS_EMBEDDING_MODEL",
    ("config.json", "tokenizer.json", "model.safetensors"),
)
BATCH_SIZE = 4
REMEMBERED_TEXTS = 1024
_HEAD = "vision_model.head"


@cache
def encoder(model_name: str = MODEL.default) -> "Encoder":
    """For queries: ready at once, exact, and without PyTorch or the network. Any thread may use it."""
    return Encoder(MODEL.folder(model_name, download=False), Layers)


def bulk_encoder(model_name: str = MODEL.default) -> "Encoder":
    """For many inputs: several times faster, with PyTorch. It downloads the model if need be."""
    folder = MODEL.folder(model_name)
    from lelantus.collection.models.torch_layers import fastest_layers

    return Encoder(folder, fastest_layers)


class Encoder:
    def __init__(self, folder: Path, layers: Callable[[dict[str, np.ndarray]], Layers]) -> None:
        self._folder = folder
        config = json.loads((folder / "config.json").read_bytes())
        weights = map_weights(folder / "model.safetensors")
        if config.get("model_type") != "siglip" or "logit_scale" not in weights:
            raise MissingResource(f"{folder} is not a SigLIP model. Set {MODEL.setting} to one, or unset it.")
        self._text_heads, self._picture_heads = (
            config.get(tower, {}).get("num_attention_heads", 12) for tower in ("text_config", "vision_config")
        )
        self.width = len(weights["text_model.head.bias"])
        self.logit_scale = math.exp(weights["logit_scale"].item())
        self.logit_bias = float(weights["logit_bias"].item())
        """The model's own odds that a text describes a picture are exp(scale × cosine + bias)."""
        # The patch convolution and the pooling head's joint projection, restated as plain linear layers.
        patches = weights["vision_model.embeddings.patch_embedding.weight"]
        self._patch_px = patches.shape[-1]
        weights["vision_model.embeddings.patch_embedding.weight"] = patches.reshape(len(patches), -1)
        for kind in ("weight", "bias"):
            parts = np.split(weights[f"{_HEAD}.attention.in_proj_{kind}"], 3)
            for name, part in zip("qkv", parts, strict=True):
                weights[f"{_HEAD}.attention.{name}_proj.{kind}"] = part
        self._weights = weights
        self._layers = layers(weights)
        self._text = lru_cache(REMEMBERED_TEXTS)(lambda text: self._encode_texts([text]))

    def texts(self, texts: Sequence[str]) -> np.ndarray:
        """Float32, a row each. The model reads the first 63 tokens, which is about 50 words."""
        if len(texts) <= BATCH_SIZE:  # A query comes again with each round of feedback or change of filter.
            return self._unit([self._text(text) for text in texts])
        size = 3 * BATCH_SIZE
        return self._unit([self._encode_texts(texts[n : n + size]) for n in range(0, len(texts), size)])

    def pictures(self, pictures: Sequence[np.ndarray]) -> np.ndarray:
        """Float32, a row for each RGB array."""
        starts = range(0, len(pictures), BATCH_SIZE)
        return self._unit([self._encode_pictures(pictures[n : n + BATCH_SIZE]) for n in starts])

    def places(self, picture: np.ndarray) -> np.ndarray:
        """A square grid of vectors: what the model would say if it attended to each patch alone."""
        values = self._layers.linear(f"{_HEAD}.attention.v_proj", self._picture_tokens([picture])[0])
        vectors = self._unit([self._project(self._layers.linear(f"{_HEAD}.attention.out_proj", values))])
        return vectors.reshape(math.isqrt(len(vectors)), -1, self.width)

    def _unit(self, batches: list[np.ndarray]) -> np.ndarray:
        vectors = np.concatenate([np.empty((0, self.width), np.float32), *batches])
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)

    @cached_property
    def _tokenise(self) -> Callable[[str], list[int]]:
        from tokenizers import Tokenizer

        tokenizer = Tokenizer.from_file(str(self._folder / "tokenizer.json"))
        length = len(self._weights["text_model.embeddings.position_embedding.weight"])
        # The model was trained on lower case, always padded in full. SigLIP 2 names its own padding.
        padding = tokenizer.padding["pad_id"] if tokenizer.padding else tokenizer.token_to_id("</s>")
        tokenizer.enable_truncation(length)
        tokenizer.enable_padding(pad_id=padding, length=length)
        return lambda text: tokenizer.encode(text[:10_000].lower().encode(errors="ignore").decode()).ids

    def _encode_texts(self, texts: Sequence[str]) -> np.ndarray:
        layers, ids = self._layers, np.array([self._tokenise(text) for text in texts])
        tokens = layers.take(
            self._weights["text_model.embeddings.token_embedding.weight"][ids]
            + self._weights["text_model.embeddings.position_embedding.weight"]
        )
        last = layers.encode("text_model.encoder", tokens, self._text_heads, last_token_only=True)[:, 0]
        return layers.give(layers.linear("text_model.head", layers.norm("text_model.final_layer_norm", last)))

    def _encode_pictures(self, pictures: Sequence[np.ndarray]) -> np.ndarray:
        layers, tokens = self._layers, self._picture_tokens(pictures)
        probes = layers.take(self._weights[f"{_HEAD}.probe"].repeat(len(pictures), axis=0))
        return self._project(
            layers.attention(f"{_HEAD}.attention", probes, tokens, self._picture_heads)[:, 0]
        )

    def _project(self, pooled: Array) -> np.ndarray:
        layers = self._layers
        return layers.give(
            pooled + layers.perceptron(f"{_HEAD}.mlp", layers.norm(f"{_HEAD}.layernorm", pooled))
        )

    def _picture_tokens(self, pictures: Sequence[np.ndarray]) -> Array:
        layers = self._layers
        positions = self._weights["vision_model.embeddings.position_embedding.weight"]
        patches = np.stack([self._patches(picture, math.isqrt(len(positions))) for picture in pictures])
        tokens = layers.linear("vision_model.embeddings.patch_embedding", layers.take(patches))
        tokens = layers.encode("vision_model.encoder", tokens + layers.take(positions), self._picture_heads)
        return layers.norm("vision_model.post_layernorm", tokens)

    def _patches(self, picture: np.ndarray, across: int) -> np.ndarray:
        from PIL import Image

        side_px = across * self._patch_px
        square = np.asarray(Image.fromarray(picture).resize((side_px, side_px), Image.Resampling.BICUBIC))
        grid = square.reshape(across, self._patch_px, across, self._patch_px, 3).transpose(0, 2, 4, 1, 3)
        return grid.reshape(across * across, -1).astype(np.float32) / 127.5 - 1
