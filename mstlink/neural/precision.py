"""Where the hardware multiplies 16-bit floats, the wide layers run several times faster in them."""

from functools import cache

import torch


def halved(device: torch.device) -> torch.autocast:
    """Not for distances, whose differences are too fine for it."""
    return torch.autocast(device.type, torch.bfloat16, enabled=_is_native(device.type))


@cache
def _is_native(kind: str) -> bool:
    if kind == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    return kind == "cpu" and bool(torch.cpu.get_capabilities().get("avx512_bf16"))
