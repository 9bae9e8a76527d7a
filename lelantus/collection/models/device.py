"""Where PyTorch models run, and in what precision. Importing this loads PyTorch."""

import os

import torch

from lelantus.errors import UserError

PRECISIONS = ("float32", "float16", "bfloat16", "int8")


def device() -> torch.device:
    """LELANTUS_DEVICE, or else a GPU where there is one."""
    if not (name := os.environ.get("LELANTUS_DEVICE")):
        return torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")
    try:
        return torch.zeros(1, device=name).device
    except (RuntimeError, AssertionError) as error:
        raise UserError(f"PyTorch cannot use {name}. Set LELANTUS_DEVICE to cpu or cuda.") from error


def precision(on: torch.device) -> str:
    """LELANTUS_PRECISION, or else the fastest that the hardware has. Emulating one is many times slower."""
    if name := os.environ.get("LELANTUS_PRECISION"):
        if name not in PRECISIONS:
            raise UserError(f"LELANTUS_PRECISION cannot be {name}. Choose from {', '.join(PRECISIONS)}.")
        return name
    if on.type != "cpu":
        return "float16"
    if torch.cpu._is_avx512_bf16_supported():
        return "bfloat16"
    return "int8" if torch.cpu._is_avx2_supported() and torch.backends.mkldnn.is_available() else "float32"


def fast_dtype(on: torch.device) -> torch.dtype:
    """For a model, or the parts of one, that cannot run in integers."""
    return getattr(torch, precision(on).replace("int8", "float32"))
