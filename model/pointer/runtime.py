"""The ONNX Runtime sessions of a model folder, on the CPU or on CUDA."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from model.arrays import Array
from model.drafting.sessions import CUDA, Device, OrtValue, open_session
from model.pointer.settings import ENCODE_OUTPUTS, STEP_OUTPUTS
from model.pointer.text.source import FIRST_SPAN, Source, collate

Encoding = dict[str, Array]  # the encoder's outputs for one question, by name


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
    def __init__(self, folder: Path, threads: int, device: Device) -> None:
        self.device = device
        precision = "float" if device.floats else "int8"
        self.encoder = open_session(folder / f"encode-{precision}.onnx", device, threads)
        self.stepper = open_session(folder / f"step-{precision}.onnx", device, threads)
        self.encoded_names = [output.name for output in self.encoder.get_outputs()]
        self.state_names = [name for name in self.encoded_names if name.startswith("state")]
        self.step_inputs = {item.name for item in self.stepper.get_inputs()}
        self.memory_names = [name for name in self.step_inputs if name.startswith("memory")]
        if device.floats:  # only a run proves that CUDA works
            one = np.ones((1, 1), np.int64)
            trial = collate([Source([], [1], [1], [FIRST_SPAN])])
            Decoding(self, self._bound(trial)).step(one, one - 1)

    def _bound(self, inputs: dict[str, Array]) -> list[OrtValue]:
        binding = self.encoder.io_binding()
        for name, array in inputs.items():
            binding.bind_cpu_input(name, array)
        for name in self.encoded_names:
            binding.bind_output(name, "cpu" if name in ENCODE_OUTPUTS else self.device.memory)
        self.encoder.run_with_iobinding(binding)
        return list(binding.get_outputs())

    def encode(self, sources: Sequence[Source]) -> "Decoding":
        if self.device.floats:
            return Decoding(self, self._bound(collate(sources)))
        return self.join([self.encode_alone(source) for source in sources])

    def encode_alone(self, source: Source) -> Encoding:
        """For int8, whose scales are taken over the whole input, batch-mates included."""
        outputs = self.encoder.run(None, collate([source]))
        return dict(zip(self.encoded_names, outputs, strict=True))

    def join(self, encodings: Sequence[Encoding]) -> "Decoding":
        stacked = (_stack([one[name] for one in encodings]) for name in self.encoded_names)
        return Decoding(self, list(map(OrtValue.ortvalue_from_numpy, stacked)))

    def vectors(self, sources: Sequence[Source]) -> Array:
        batches = [sources] if self.device.floats else [[source] for source in sources]
        return np.concatenate([self.encoder.run(["vector"], collate(b))[0] for b in batches])


class Decoding:
    """One batch being decoded. Its memory and state stay on the device between steps."""

    def __init__(self, runtime: Runtime, values: list[OrtValue]) -> None:
        encoded = dict(zip(runtime.encoded_names, values, strict=True))
        self.runtime, self.encoded = runtime, encoded
        self.diagnosis: Array = encoded["diagnosis"].numpy().copy()
        self.vectors: Array = encoded["vector"].numpy().copy()
        self.memory: dict[str, Array] = {}  # as arrays, once a question has been dropped
        self.binding = runtime.stepper.io_binding()
        for name in runtime.step_inputs & encoded.keys():
            self.binding.bind_ortvalue_input(name, encoded[name])

    def keep(self, wanted: Array) -> Array:
        """Drop the questions that `wanted` [B] leaves out. Returns the other rows, reordered."""
        rows = np.arange(len(wanted))
        if self.runtime.device.provider == CUDA:  # there, a smaller batch takes as long
            return rows
        size = int(wanted.sum())
        # The last questions move into the gaps, so that little is copied.
        gaps, moved = rows[:size][~wanted[:size]], rows[size:][wanted[size:]]
        if not self.memory:
            self.memory = {name: self.encoded[name].numpy() for name in self.runtime.memory_names}
        for name, memory in self.memory.items():
            for gap, row in zip(gaps, moved, strict=True):
                memory[gap] = memory[row]
            self.binding.bind_cpu_input(name, memory[:size])
        rows[gaps] = moved
        return rows[:size]

    def step(self, words: Array, parents: Array) -> list[Array]:
        """words, parents [B, K] -> probabilities and ids [B, K, CANDIDATES], and word logits."""
        runtime, binding = self.runtime, self.binding
        binding.bind_cpu_input("words", words)
        binding.bind_cpu_input("parents", parents)
        binding.clear_binding_outputs()
        for name in STEP_OUTPUTS:
            binding.bind_output(name, "cpu")
        for name in runtime.state_names:
            binding.bind_output(f"next_{name}", runtime.device.memory)
        runtime.stepper.run_with_iobinding(binding)
        outputs = binding.get_outputs()
        for name, value in zip(runtime.state_names, outputs[len(STEP_OUTPUTS) :], strict=True):
            binding.bind_ortvalue_input(name, value)
        return [value.numpy().copy() for value in outputs[: len(STEP_OUTPUTS)]]
