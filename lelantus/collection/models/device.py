"""Where PyTorch models run, and in what precision. Importing this loads PyTorch."""

import os

import torch

from lelantus.errors import UserError


def device() -> torch.device:
    """LELANTUS_DEVICE, or else a GPU where there is one."""
    if not (name := os.environ.get("LELANTUS_DEVICE")):
        return torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")
    try:
        return torch.zeros(1, device=name).device
    except (RuntimeError, AssertionError) as error:
        raise UserError(
            f"PyTorch cannot use the device {name}. Set LELANTUS_DEVICE to cpu or cuda."
        ) from error


def fast_dtype(on: torch.device) -> torch.dtype:
    """Sixteen bits where the hardware has them. Elsewhere they would be emulated, many times slower."""
    if on.type != "cpu":
        return torch.float16
    return torch.bfloat16 if torch.cpu._is_avx512_bf16_supported() else torch.float32
