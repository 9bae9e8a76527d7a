"""A transformer's layers over a safetensors file, in NumPy.

A query then waits for neither PyTorch nor transformers to be imported, which takes seconds, and reads only
the weights that it needs. `TorchLayers` runs the same models faster over many inputs.
"""

import json
import math
from pathlib import Path
from typing import Any

import numpy as np

from analysis.resources import MissingResource

Array = Any
"""Of NumPy here, and of PyTorch in `TorchLayers`."""
NORM_EPSILON = 1e-6
_DTYPES = {"F32": np.float32, "F16": np.float16}


def map_weights(path: Path) -> dict[str, np.ndarray]:
    """The safetensors library would copy them all into memory."""
    try:
        data = np.asarray(np.memmap(path, np.uint8, "r"))
        start = 8 + int.from_bytes(data[:8].tobytes(), "little")
        entries = json.loads(data[8 : min(start, 10**7)].tobytes())
        return {
            name: data[start:][slice(*entry["data_offsets"])].view(dtype).reshape(entry["shape"])
            for name, entry in entries.items()
            if (dtype := _DTYPES.get(entry.get("dtype")))
        }
    except ValueError as error:
        raise MissingResource(f"{path} is damaged or cut short. Delete it and fetch it again.") from error


class Layers:
    def __init__(self, weights: dict[str, np.ndarray]) -> None:
        self.weights = weights

    def take(self, values: np.ndarray) -> Array:
        return np.asarray(values, np.float32)

    def give(self, values: Array) -> np.ndarray:
        return values

    def linear(self, name: str, inputs: Array) -> Array:
        flat = inputs.reshape(-1, inputs.shape[-1]) @ self.take(self.weights[f"{name}.weight"]).T
        flat += self.weights[f"{name}.bias"]
        return flat.reshape(*inputs.shape[:-1], -1)

    def norm(self, name: str, inputs: Array) -> Array:
        centred = inputs - inputs.mean(-1, keepdims=True)
        centred /= np.sqrt(np.square(centred).mean(-1, keepdims=True) + NORM_EPSILON)
        return centred * self.weights[f"{name}.weight"] + self.weights[f"{name}.bias"]

    def gelu(self, inputs: Array) -> Array:
        return inputs / 2 * (1 + np.tanh(math.sqrt(2 / math.pi) * inputs * (1 + 0.044715 * inputs * inputs)))

    def attend(self, queries: Array, keys: Array, values: Array) -> Array:
        scores = queries @ keys.swapaxes(-1, -2) / math.sqrt(queries.shape[-1])
        shares = np.exp(scores - scores.max(-1, keepdims=True))
        return shares @ values / shares.sum(-1, keepdims=True)

    def attention(self, name: str, askers: Array, tokens: Array, heads: int) -> Array:
        queries, keys, values = (
            self.linear(f"{name}.{part}_proj", inputs).reshape(*inputs.shape[:2], heads, -1).swapaxes(1, 2)
            for part, inputs in zip("qkv", (askers, tokens, tokens), strict=True)
        )
        mixed = self.attend(queries, keys, values).swapaxes(1, 2).reshape(askers.shape)
        return self.linear(f"{name}.out_proj", mixed)

    def perceptron(self, name: str, inputs: Array) -> Array:
        return self.linear(f"{name}.fc2", self.gelu(self.linear(f"{name}.fc1", inputs)))

    def encode(self, name: str, tokens: Array, heads: int, *, last_token_only: bool = False) -> Array:
        depth = sum(key.startswith(name) and key.endswith("layer_norm1.bias") for key in self.weights)
        for index in range(depth):
            layer = f"{name}.layers.{index}"
            askers = normed = self.norm(f"{layer}.layer_norm1", tokens)
            if last_token_only and index == depth - 1:
                askers, tokens = normed[:, -1:], tokens[:, -1:]
            tokens = tokens + self.attention(f"{layer}.self_attn", askers, normed, heads)
            tokens = tokens + self.perceptron(f"{layer}.mlp", self.norm(f"{layer}.layer_norm2", tokens))
        return tokens
