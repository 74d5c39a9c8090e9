"""The ONNX Runtime sessions of a model folder, on the CPU or on CUDA."""

import contextlib
import ctypes
import io
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from model.errors import ModelError
from model.pointer.text.source import Source, collate
from model.pointer.text.vocabulary import END, PAD

os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # read once, on import

import onnxruntime as ort

CANDIDATES = 8  # next words that the graph ranks for each beam
CPU, CUDA = "CPUExecutionProvider", "CUDAExecutionProvider"
Array = NDArray[Any]


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _has_vnni() -> bool:
    found = np.show_config("dicts")["SIMD Extensions"].get("found", [])
    return "AVX512_CLX" in found or "AVX512_ICL" in found


def _session(path: Path, provider: str, threads: int = 1) -> ort.InferenceSession:
    options = ort.SessionOptions()
    options.intra_op_num_threads = threads
    options.log_severity_level = 4
    options.enable_mem_pattern = False  # shapes differ on every call
    options.add_session_config_entry("session.force_spinning_stop", "1")
    if not _has_vnni():  # half as fast, but int8 sums cannot saturate
        options.add_session_config_entry("session.x64quantprecision", "1")
    slow = ["SkipLayerNormFusion"] if provider == CPU else []  # several times the unfused pair
    session = ort.InferenceSession(
        path, options, providers=[provider], enable_fallback=0, disabled_optimizers=slow
    )
    if provider not in session.get_providers():  # the GPU build falls back in silence
        raise ModelError("CUDA 13 and cuDNN 9 did not load; install the `cuda` extra")
    session.disable_fallback()
    return session


def _load_cuda() -> None:
    if CUDA not in ort.get_available_providers():
        raise ModelError("this build of ONNX Runtime has no CUDA support")
    try:
        ctypes.CDLL("nvcuda.dll" if os.name == "nt" else "libcuda.so.1")
    except OSError:
        raise ModelError("no NVIDIA driver is installed") from None
    with contextlib.redirect_stdout(io.StringIO()):
        ort.preload_dlls()


def _stack(arrays: Sequence[Array]) -> Array:
    """Join along the batch axis, padding every other axis with zeros."""
    if len(arrays) == 1:
        return arrays[0]
    shape = map(max, zip(*(array.shape[1:] for array in arrays), strict=True))
    stacked = np.zeros((len(arrays), *shape), arrays[0].dtype)
    for row, array in zip(stacked, arrays, strict=True):
        row[tuple(map(slice, array.shape[1:]))] = array[0]
    return stacked


class Runtime:
    """`device` is auto, cpu or cuda; `cpu-float` runs CUDA's graph and code on the CPU."""

    def __init__(self, folder: Path, device: str = "auto", threads: int = 1) -> None:
        self.note = ""  # why CUDA is not in use
        if device in ("auto", "cuda"):
            try:
                _load_cuda()
                self._open(folder, "float", CUDA, 1)
                return
            except Exception as error:  # ONNX Runtime's errors share no base class
                self.note = str(error).strip().partition("\n")[0]
                if device == "cuda":
                    raise ModelError(f"device is cuda, but {self.note}") from None
        self._open(folder, "float" if device == "cpu-float" else "int8", CPU, threads)

    def _open(self, folder: Path, precision: str, provider: str, threads: int) -> None:
        self.precision, self.provider = precision, provider
        self.place = "cuda" if provider == CUDA else "cpu"
        self.encoder = _session(folder / f"encode-{precision}.onnx", provider, threads)
        self.stepper = _session(folder / f"step-{precision}.onnx", provider, threads)
        self.encoded_names = [output.name for output in self.encoder.get_outputs()]
        self.state_names = [name for name in self.encoded_names if name.startswith("state")]
        self.step_inputs = {item.name for item in self.stepper.get_inputs()}
        if precision == "float":  # cuDNN is loaded on first use, so only a run proves CUDA
            one = np.ones((1, 1), np.int64)
            trial = {"pieces": one, "marks": one, "units": np.array([[[0, 1, END, PAD]]], np.int64)}
            Decoding(self, self._bound(trial)).step(one, one - 1)

    def _bound(self, inputs: dict[str, Array]) -> list[ort.OrtValue]:
        binding = self.encoder.io_binding()
        for name, array in inputs.items():
            binding.bind_cpu_input(name, array)
        for i, name in enumerate(self.encoded_names):
            binding.bind_output(name, "cpu" if i < 2 else self.place)
        self.encoder.run_with_iobinding(binding)
        return list(binding.get_outputs())

    def encode(self, sources: Sequence[Source]) -> "Decoding":
        if self.precision == "float":
            return Decoding(self, self._bound(collate(sources)))
        # One at a time: int8 scales are taken over the whole input, batch-mates included.
        singles = [self.encoder.run(None, collate([source])) for source in sources]
        stacked = map(_stack, zip(*singles, strict=True))
        return Decoding(self, list(map(ort.OrtValue.ortvalue_from_numpy, stacked)))


class Decoding:
    """One batch being decoded. Its memory and state stay on the device between steps."""

    def __init__(self, runtime: Runtime, values: list[ort.OrtValue]) -> None:
        encoded = dict(zip(runtime.encoded_names, values, strict=True))
        self.runtime, self.encoded = runtime, encoded
        self.diagnosis: Array = encoded["diagnosis"].numpy().copy()
        self.vectors: Array = encoded["vector"].numpy().copy()
        self.binding = runtime.stepper.io_binding()
        for name in runtime.step_inputs & encoded.keys():
            self.binding.bind_ortvalue_input(name, encoded[name])

    def step(self, words: Array, parents: Array) -> list[Array]:
        """words, parents [B, K] -> probabilities and ids [B, K, CANDIDATES], and notes."""
        runtime, binding = self.runtime, self.binding
        binding.bind_cpu_input("words", words)
        binding.bind_cpu_input("parents", parents)
        binding.clear_binding_outputs()
        for name in ("best", "chosen", "notes"):
            binding.bind_output(name, "cpu")
        for name in runtime.state_names:
            binding.bind_output(f"next_{name}", runtime.place)
        runtime.stepper.run_with_iobinding(binding)
        outputs = binding.get_outputs()
        for name, value in zip(runtime.state_names, outputs[3:], strict=True):
            binding.bind_ortvalue_input(name, value)
        return [value.numpy().copy() for value in outputs[:3]]
