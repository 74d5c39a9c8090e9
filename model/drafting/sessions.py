"""The one place that chooses between CUDA and the CPU, and builds ONNX Runtime sessions."""

import contextlib
import ctypes
import io
import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TypeAlias, TypeVar

import numpy as np

from model.errors import ModelError

os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # read once, on import

import onnxruntime as ort

CPU, CUDA = "CPUExecutionProvider", "CUDAExecutionProvider"
# Import these from here, so that telemetry is off before ONNX Runtime loads.
Session: TypeAlias = ort.InferenceSession
OrtValue: TypeAlias = ort.OrtValue
Opened = TypeVar("Opened")


@dataclass(frozen=True)
class Device:
    provider: str = CPU
    floats: bool = False  # whether to run the floating-point graphs rather than the int8 ones
    note: str = ""  # why CUDA is not in use

    @property
    def name(self) -> str:
        """What to ask `on_device` for, to get this device again and no other."""
        return "cuda" if self.provider == CUDA else "cpu-float" if self.floats else "cpu"

    @property
    def memory(self) -> str:
        """ONNX Runtime's name for where this device keeps its tensors."""
        return "cuda" if self.provider == CUDA else "cpu"


def _has_vnni() -> bool:
    found = np.show_config("dicts")["SIMD Extensions"].get("found", [])
    return "AVX512_CLX" in found or "AVX512_ICL" in found


def _load_cuda() -> None:
    if CUDA not in ort.get_available_providers():
        raise ModelError("this build of ONNX Runtime has no CUDA support")
    try:
        ctypes.CDLL("nvcuda.dll" if os.name == "nt" else "libcuda.so.1")
    except OSError:
        raise ModelError("no NVIDIA driver is installed") from None
    with contextlib.redirect_stdout(io.StringIO()):
        ort.preload_dlls()


def on_device(wanted: str, start: Callable[[Device], Opened]) -> Opened:
    """Call `start` on CUDA if that is wanted and works, and otherwise on the CPU.

    `wanted` is auto, cpu or cuda, or `cpu-float` to run CUDA's graphs and code on the CPU.
    `start` should run its graphs once on CUDA: cuDNN loads on first use, so only a run proves it.
    """
    note = ""
    if wanted in ("auto", "cuda"):
        try:
            _load_cuda()
            return start(Device(CUDA, floats=True))
        except Exception as error:  # ONNX Runtime's errors share no base class
            note = str(error).strip().partition("\n")[0]
            if wanted == "cuda":
                raise ModelError(f"device is cuda, but {note}") from None
    return start(Device(CPU, wanted == "cpu-float", note))


def open_session(
    graph: Path | bytes,
    device: Device,
    threads: int = 1,
    config: Mapping[str, str] | None = None,
    provider_options: Mapping[str, str] | None = None,
) -> Session:
    """`config` adds to ONNX Runtime's session settings, or overrides ours."""
    on_cpu = device.provider == CPU
    options = ort.SessionOptions()
    options.intra_op_num_threads = threads if on_cpu else 1
    options.log_severity_level = 4
    options.enable_mem_pattern = False  # shapes differ on every call
    entries = {"session.force_spinning_stop": "1"}
    if not _has_vnni():  # half as fast, but int8 sums cannot saturate
        entries["session.x64quantprecision"] = "1"
    for name, value in {**entries, **(config or {})}.items():
        options.add_session_config_entry(name, value)
    session = Session(
        graph,
        options,
        providers=[(device.provider, dict(provider_options or {}))],
        enable_fallback=0,
        # On the CPU the fused kernel takes several times as long as the pair that it replaces.
        # On CUDA its mean square is a float16, which the writer's first token overflows.
        disabled_optimizers=["SkipLayerNormFusion"],
    )
    if device.provider not in session.get_providers():  # the GPU build falls back in silence
        raise ModelError("CUDA 13 and cuDNN 9 did not load; install the `cuda` extra")
    session.disable_fallback()
    return session
