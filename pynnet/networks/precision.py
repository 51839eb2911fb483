"""Whether `training.half` means bfloat16, which a work folder decides once for all its nodes."""

from pathlib import Path

import torch

from pyfeat.progress import note

FULL, HALF = "float32", "bfloat16"


def uses_bfloat16(device: str, record: Path | None) -> bool:
    own = HALF if _has_bfloat16(device) else FULL
    if record is None:
        return own == HALF
    with record.open("a+", encoding="utf-8") as file:
        if not file.tell():  # of jobs that start together, the first to append decides
            print(own, file=file, flush=True)
        file.seek(0)
        chosen = file.readline().strip()
    if chosen == HALF != own:
        note(f"this node is slow in {HALF}, which the work folder began with; see {record}")
    return chosen == HALF


def _has_bfloat16(device: str) -> bool:
    """Where it is not in the hardware, it is slower than 32 bits."""
    if device != "cpu":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    return bool(torch.cpu._is_avx512_bf16_supported())
