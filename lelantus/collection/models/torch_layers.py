"""The layers of `transformer.py` in PyTorch, on the best device and in its fastest precision."""

from functools import cache

import numpy as np
import torch
from torch.nn import functional

from lelantus.collection.models.device import device, fast_dtype, precision
from lelantus.collection.models.transformer import NORM_EPSILON, Array, Layers


def fastest_layers(weights: dict[str, np.ndarray]) -> "TorchLayers":
    return IntegerLayers(weights) if precision(device()) == "int8" else TorchLayers(weights)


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


class IntegerLayers(TorchLayers):
    """The encoder's matrix products in eight bits, for processors that have no bfloat16.

    Each token is scaled by itself: a few have values hundreds of times the others', and with one scale for
    all, as in PyTorch's own dynamic quantisation, those would round the rest to nothing.
    """

    def __init__(self, weights: dict[str, np.ndarray]) -> None:
        super().__init__(weights)
        # Without VNNI, pairs of products are summed in sixteen bits, which full-size weights would overflow.
        self._weight_steps = 127 if torch.cpu._is_vnni_supported() else 63
        self._packed = cache(self._pack)
        self._last: tuple[Array, Array, Array] = None, None, None

    def linear(self, name: str, inputs: Array) -> Array:
        if ".layers." not in name:
            return super().linear(name, inputs)
        if inputs is not self._last[0]:  # Queries, keys and values share their input.
            step = torch.maximum(inputs.amax(-1, True), -inputs.amin(-1, True)).clamp_(min=1e-9) / 127
            codes = torch.addcdiv(torch.tensor(128.5), inputs, step).to(torch.uint8)
            self._last = inputs, codes, step
        _, codes, step = self._last
        *weights, bias = self._packed(name)
        products = torch.ops.onednn.qlinear_pointwise(
            codes, 1.0, 128, *weights, None, 1.0, 0, torch.float32, "none", [], ""
        )
        return torch.addcmul(bias, products, step, out=products)

    def _pack(self, name: str) -> tuple[Array, ...]:
        weight = self.take(self.weights[f"{name}.weight"])
        steps = weight.abs().amax(1).clamp_(min=1e-9) / self._weight_steps
        packed = torch.ops.onednn.qlinear_prepack((weight / steps[:, None]).round_().to(torch.int8), None)
        return (
            packed,
            steps,
            torch.zeros(len(steps), dtype=torch.int64),
            self.take(self.weights[f"{name}.bias"]),
        )
