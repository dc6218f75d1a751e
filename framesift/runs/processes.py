"""The processes of `accelerate launch`, which share one run."""

import atexit
import os
from collections.abc import Callable
from dataclasses import dataclass
from datetime import timedelta
from functools import cache
from typing import TypeVar

from ..errors import FramesiftError

T = TypeVar("T")

LONGEST_WAIT = timedelta(days=7)  # for the slowest process; the launcher notices a dead one


@dataclass(frozen=True)
class ProcessGroup:
    """This process's rank among the `size` that share the work."""

    rank: int = 0
    size: int = 1

    @property
    def is_main(self) -> bool:
        """Whether this is the one process that writes shared files and prints results."""
        return self.rank == 0

    def gather(self, values: list[T]) -> list[T]:
        """Wait for the other processes, and return everyone's values in order of rank."""
        if self.size == 1:
            return values
        from accelerate.utils import gather_object

        return list(gather_object(values))

    def on_main(self, action: Callable[[], object]) -> None:
        """Have the main process act while the others wait.

        Raises:
            FramesiftError, OSError: In every process, if the action did, so that all stop together.
        """
        errors: list[Exception] = []
        if self.is_main:
            try:
                action()
            except (FramesiftError, OSError) as error:
                errors.append(error)
        for failure in self.gather(errors):
            raise failure


@cache
def process_group() -> ProcessGroup:
    """Join the other processes, if there are any. Call it before any network is loaded."""
    if int(os.environ.get("WORLD_SIZE") or 1) == 1 or "LOCAL_RANK" not in os.environ:
        return ProcessGroup()
    _keep_one_gpu(int(os.environ["LOCAL_RANK"]))
    from accelerate import PartialState

    state = PartialState(cpu=True, timeout=LONGEST_WAIT)  # only records pass between processes
    atexit.register(state.destroy_process_group)
    return ProcessGroup(state.process_index, state.num_processes)


def _keep_one_gpu(local_rank: int) -> None:
    """Hide the other GPUs. Choosing one with `set_device` would hold for this thread alone."""
    import torch

    count = torch.cuda.device_count()
    if count:
        visible = os.environ.get("CUDA_VISIBLE_DEVICES")
        names = visible.split(",") if visible else [str(number) for number in range(count)]
        os.environ["CUDA_VISIBLE_DEVICES"] = names[local_rank % count]
