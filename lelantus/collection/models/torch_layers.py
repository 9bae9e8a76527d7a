"""The layers of `transformer.py` in PyTorch, on the best device and in its fastest precision."""

from functools import cache

import numpy as np
import torch
from torch.nn import functional

from lelantus.collection.models.device import device, fast_dtype
from lelantus.collection.models.transformer import NORM_EPSILON, Array, Layers


class TorchLayers(Layers):
    def __init__(self, weights: dict[str, np.ndarray]) -> None:
        super().__init__(weights)
        self._device = device()
        self._dtype = fast_dtype(self._device)
        self._parameters = cache(
            lambda name: (self.take(weights[f"{name}.weight"]), self.take(weights[f"{name}.bias"]))
        )

    def take(self, values: np.ndarray) -> Array:
        return torch.tensor(values, dtype=self._dtype, device=self._device)

    def give(self, values: Array) -> np.ndarray:
        return values.float().cpu().numpy()

    def linear(self, name: str, inputs: Array) -> Array:
        return functional.linear(inputs, *self._parameters(name))

    def norm(self, name: str, inputs: Array) -> Array:
        return functional.layer_norm(inputs, inputs.shape[-1:], *self._parameters(name), NORM_EPSILON)

    def gelu(self, inputs: Array) -> Array:
        # The exact function is several times faster here than its tanh form, and within 0.0005 of it.
        return functional.gelu(inputs)

    def attend(self, queries: Array, keys: Array, values: Array) -> Array:
        return functional.scaled_dot_product_attention(queries, keys, values)
