"""What the encoder's last digits hang on, and so near ties between trees."""

import platform
from contextlib import suppress
from functools import cache
from pathlib import Path

RUNTIME = "runtime "
"""Before a kind, in a worker's abilities and in tallies."""
_INSTRUCTIONS = ("amx_int8", "avx512_vnni", "avx512f", "avx_vnni", "avx2", "i8mm", "asimddp")
"""ONNX Runtime picks its kernels by these, the best first."""


def _processor() -> str:
    flags: list[str] = []
    with suppress(OSError), Path("/proc/cpuinfo").open() as file:
        flags = file.read(8192).split()
    return next((name for name in _INSTRUCTIONS if name in flags), platform.machine().lower())


@cache
def runtime_kind(device: str = "cpu") -> str:
    """ONNX Runtime's version and the kind of processor, such as `1.24.1-avx2`."""
    from importlib.metadata import PackageNotFoundError, version

    for name in "onnxruntime-gpu", "onnxruntime":
        with suppress(PackageNotFoundError):
            return f"{version(name)}-{_processor() if device == 'cpu' else device}"
    return "unknown"
