"""A study's runs in the command's own process, as a debugger or a profiler needs them."""

from typing import Any, ClassVar, Self

from encoders.errors import InputError
from tune.execution.assignment import Assignment
from tune.terminal import note


class InProcess:
    """Stands in for a pool of one worker."""

    size = 1
    _imported_code: ClassVar[str] = ""

    def __init__(self) -> None:
        self.training: dict[int, dict[str, Any]] = {}

    def __enter__(self) -> Self:
        import torch  # slow to import, and a command with workers never needs it

        self._threads = torch.get_num_threads()
        torch.set_num_threads(1)  # as in a worker, so that the scores are the same
        return self

    def __exit__(self, *_: object) -> None:
        import torch

        torch.set_num_threads(self._threads)

    def shrink(self, size: int) -> None:
        pass

    def assign(self, assignment: Assignment) -> None:
        from tune.execution.worker import Worker

        code = assignment.code.partition("+")[0]  # plug-ins may be added at any time
        InProcess._imported_code = InProcess._imported_code or code
        if code != InProcess._imported_code:
            raise InputError("the code has changed since it was imported; restart Python")
        self._worker = Worker(assignment, 0, _tell)

    def listen(self, seconds: float) -> bool:
        self._worker.do_next_job()
        return True

    def stop(self) -> None:
        pass


def _tell(remark: str = "", **news: object) -> None:
    if remark:
        note(remark)
