"""Draft on a Ray cluster, for more questions than one machine gets through.

Every machine needs Retitle installed, and any model but the shipped one at the same path.
"""

import logging
import pickle
import socket
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from importlib.util import find_spec
from itertools import islice
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from model.drafting.batching import in_batches
from model.drafting.drafter import Drafter
from model.drafting.generator import Generator
from model.drafting.loading import generator_class, open_generator
from model.drafting.manifest import SHIPPED, reading_manifest
from model.drafting.rules import REFUSED_WORDS
from model.drafting.steps import Options, check_style, draft_batch
from model.drafting.suggestion import Suggestion
from model.errors import ModelError
from model.questions.question import Question

# Questions in one task. Each model's batch size divides these, so batches are a local run's.
CPU_TASK, GPU_TASK = 96, 256
TASKS_AT_ONCE = 500  # read from the input before any is drafted, which bounds the memory
CONNECT_SECONDS = 5
RETRIES = 3  # of a task whose worker died. Ray would retry for ever one that kills every worker


@dataclass(frozen=True)
class _Model:
    folder: Path | None  # None for the shipped one, wherever a machine has installed it
    version: str
    device: str
    threads: int


class _Worker:
    """One copy of the model. A task is a row whose one field holds pickled questions."""

    def __init__(self, model: _Model, options: Options) -> None:
        self.model, self.options = model, options

    @cached_property
    def generator(self) -> Generator[Any, Any]:
        model = self.model
        opened = open_generator(model.folder or SHIPPED, model.device, model.threads)
        if opened.version != model.version:
            raise ModelError(f"its model is {opened.version}, and this one is {model.version}")
        return opened

    def __call__(self, task: dict[str, bytes]) -> dict[str, bytes]:
        try:
            work = partial(draft_batch, self.generator, options=self.options)
        except ModelError as error:  # returned, because Ray would bury it in a traceback
            failure = ModelError(f"on the cluster's machine {socket.gethostname()}: {error}")
            return {"result": pickle.dumps(failure)}
        drafted = in_batches(work, pickle.loads(task["questions"]), self.generator.batch_size, 1)
        return {"result": pickle.dumps([suggestion for _, suggestion in drafted])}


def _connect(address: str) -> None:
    if not (find_spec("ray") and find_spec("pyarrow") and find_spec("pandas")):
        raise ModelError('a Ray cluster needs the cluster extra: pip install ".[cluster]"')
    if "://" in address:  # Ray Data does not work through Ray's client
        raise ModelError("run this on a machine of the cluster, and give its head as HOST:PORT")
    try:
        if address != "auto":  # Ray itself would keep trying for minutes
            head = urlsplit(f"//{address}")
            if not (head.hostname and head.port):
                raise ValueError("give its head as HOST:PORT, or auto")
            socket.create_connection((head.hostname, head.port), CONNECT_SECONDS).close()
        import ray

        # Or Ray would announce a lost machine on standard output, among the results.
        ray._private.worker._worker_logs_enabled = False
        if not ray.is_initialized():
            ray.init(address, logging_level=logging.ERROR, log_to_driver=False)
    except (OSError, ValueError, RuntimeError) as error:
        cause = str(error).strip().partition("\n")[0]
        raise ModelError(f"cannot reach a Ray cluster at {address}: {cause}") from None


class ClusterDrafter:
    """Drafts as a `Drafter` does, with a model on each of the cluster's GPUs, or else its CPUs."""

    def __init__(
        self,
        address: str,
        folder: Path = SHIPPED,
        device: str = "auto",
        refused: Sequence[str] = REFUSED_WORDS,
    ) -> None:
        self.kind, self.refused = generator_class(folder), refused
        with reading_manifest(folder) as saved:
            self.version: str = saved["version"]
        _connect(address)
        import ray

        machines = [node["Resources"] for node in ray.nodes() if node["Alive"]]
        gpus = sum(int(machine.get("GPU", 0)) for machine in machines)
        cpus = [int(machine["CPU"]) for machine in machines if machine.get("CPU", 0) >= 1]
        if device == "cuda" or (device == "auto" and gpus):
            device, threads, self.copies = "cuda", 1, gpus
            self.task_size, self.needs = GPU_TASK, {"num_gpus": 1}
        else:
            device, threads = device.replace("auto", "cpu"), min([self.kind.cluster_threads, *cpus])
            self.copies = sum(count // threads for count in cpus)
            self.task_size, self.needs = CPU_TASK, {"num_cpus": threads}
        self.provider, self.styles = f"Ray, {device}", self.kind.styles
        if not self.copies:
            lacking = "GPU" if device == "cuda" else "CPU"
            raise ModelError(f"the Ray cluster at {address} has no {lacking} to draft on")
        self.model = _Model(
            None if folder == SHIPPED else folder.absolute(), self.version, device, threads
        )

    def suggest(
        self, questions: Iterable[Question], style: str = "", skip_good: bool = False
    ) -> Iterator[tuple[Question, Suggestion]]:
        """Each question with its suggestion, in order. A lost worker's tasks go to the others."""
        check_style(style, self.kind.styles, self.version)
        return self._suggest(iter(questions), Options(self.refused, style, skip_good))

    def _suggest(
        self, questions: Iterator[Question], options: Options
    ) -> Iterator[tuple[Question, Suggestion]]:
        tasks = iter(lambda: list(islice(questions, self.task_size)), [])
        while some := list(islice(tasks, max(TASKS_AT_ONCE, 4 * self.copies))):
            for task, suggestions in zip(some, self._run(some, options), strict=True):
                yield from zip(task, suggestions, strict=True)

    def _run(self, tasks: list[list[Question]], options: Options) -> Iterator[list[Suggestion]]:
        import ray.data

        context = ray.data.DataContext.get_current()
        context.execution_options.preserve_order = True
        context.enable_progress_bars = context.print_on_execution_start = False
        logging.getLogger("ray.data").setLevel(logging.ERROR)
        copies = min(self.copies, len(tasks))
        rows = [{"questions": pickle.dumps(task)} for task in tasks]
        results = ray.data.from_items(rows, override_num_blocks=len(rows)).map(
            _Worker,
            fn_constructor_args=(self.model, options),
            compute=ray.data.ActorPoolStrategy(size=copies, max_tasks_in_flight_per_actor=2),
            max_task_retries=RETRIES,
            **self.needs,  # type: ignore[arg-type]
        )
        try:
            for row in results.iter_rows():
                result = pickle.loads(row["result"])
                if isinstance(result, ModelError):
                    raise result
                yield result
        except (ray.exceptions.RayActorError, ray.exceptions.OutOfMemoryError):
            raise ModelError(
                f"the Ray cluster's workers died {RETRIES + 1} times on the same questions. They "
                "may lack memory for the model; Ray's logs on those machines have the cause"
            ) from None
        except ray.exceptions.RayError as error:
            cause = str(error).strip().rpartition("\n")[2]
            raise ModelError(f"the Ray cluster failed: {cause}") from None


AnyDrafter = Drafter | ClusterDrafter
