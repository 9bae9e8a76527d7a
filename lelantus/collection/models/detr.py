"""DETR (Carion and others, 2020): which everyday objects a picture holds, and where. This loads PyTorch."""

import re
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import torch
from safetensors.torch import load_file
from torch.nn.utils.fusion import fuse_conv_bn_weights
from transformers import DetrConfig, DetrForObjectDetection, ResNetConfig
from transformers.utils import logging

from analysis.resources import MissingResource
from lelantus.collection.models.device import device, fast_dtype

PIXELS = 600 * 800
_MEAN, _DEVIATION = np.array([[0.485, 0.456, 0.406], [0.229, 0.224, 0.225]], np.float32)
# The published weights name the ResNet's layers as timm does, which would bring in torchvision.
_FROM_TIMM = (
    (r"model\.conv1\.", "model.embedder.embedder.convolution."),
    (r"model\.bn1\.", "model.embedder.embedder.normalization."),
    (r"layer(\d)\.", lambda found: f"encoder.stages.{int(found[1]) - 1}.layers."),
    (r"conv(\d)\.", lambda found: f"layer.{int(found[1]) - 1}.convolution."),
    (r"bn(\d)\.", lambda found: f"layer.{int(found[1]) - 1}.normalization."),
    (r"downsample\.0", "shortcut.convolution"),
    (r"downsample\.1", "shortcut.normalization"),
)


class Detector:
    def __init__(self, folder: Path) -> None:
        self._device = device()
        self._dtype = fast_dtype(self._device)
        self._model = _load(folder).to(self._device, memory_format=torch.channels_last)  # type: ignore[call-overload]
        # Autocast converts weights anew at each call, so the large ones are converted once, here.
        for module in self._model.modules():
            if isinstance(module, torch.nn.Conv2d | torch.nn.Linear):
                module.to(self._dtype)

    def detect(self, picture: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """For each candidate: the probability of each class; and its centre and size, as fractions."""
        height, width = picture.shape[:2]
        scale = (PIXELS / (height * width)) ** 0.5
        # Whole cells of the feature map, which also keeps down the number of kernels that PyTorch prepares.
        size = [32 * int(np.clip(round(side * scale / 32), 4, 40)) for side in (width, height)]
        scaled = cv2.resize(picture, size, interpolation=cv2.INTER_CUBIC)
        pixels = torch.from_numpy((scaled / np.float32(255) - _MEAN) / _DEVIATION)[None].permute(0, 3, 1, 2)
        with (
            torch.inference_mode(),
            torch.autocast(self._device.type, self._dtype, enabled=self._dtype != torch.float32),
        ):
            found = self._model(pixels.to(self._device))
        probabilities = found.logits[0].float().softmax(-1)
        return probabilities.cpu().numpy(), found.pred_boxes[0].float().cpu().numpy()


def _load(folder: Path) -> DetrForObjectDetection:
    settings, _ = DetrConfig.get_config_dict(folder)
    weights = {_renamed(name): values for name, values in load_file(folder / "model.safetensors").items()}
    blocks = [rf"stages\.{stage}\.layers\.\d+\.layer\.0\.convolution" for stage in range(4)]
    depths = [sum(bool(re.search(block, name)) for name in weights) for block in blocks]
    if settings.get("model_type") != "detr" or settings.get("dilation") or not all(depths):
        raise MissingResource(f"{folder} is not a DETR model over a plain ResNet. Name one that is.")
    for key in ("backbone", "backbone_kwargs", "use_timm_backbone", "use_pretrained_backbone"):
        settings.pop(key, None)
    settings["backbone_config"] = ResNetConfig.from_dict({"depths": depths, "out_features": ["stage4"]})
    logging.disable_progress_bar()
    model = DetrForObjectDetection.from_pretrained(
        None,
        config=DetrConfig.from_dict(settings),
        state_dict={name: values for name, values in weights.items() if "num_batches" not in name},
    )
    # Folding each normalisation into its convolution saves two passes over every feature map.
    layers: list[Any] = [module for module in model.modules() if hasattr(module, "normalization")]
    for layer in layers:
        convolution, norm = layer.convolution, layer.normalization
        convolution.weight, convolution.bias = fuse_conv_bn_weights(
            convolution.weight, None, norm.running_mean, norm.running_var, 1e-5, norm.weight, norm.bias
        )
        layer.normalization = torch.nn.Identity()
    return model


def _renamed(name: str) -> str:
    if ".backbone." in name:
        for pattern, replacement in _FROM_TIMM:
            name = re.sub(pattern, replacement, name)  # type: ignore[call-overload]
    return name
