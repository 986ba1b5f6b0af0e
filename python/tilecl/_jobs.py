"""Jobs and their language, and the means to time work. docs/jobs.md describes the format."""

import json
import os
import sys
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from tilecl import _core
from tilecl._array import ndarray

FileName = str | os.PathLike[str]


class KernelTrial(NamedTuple):
    """How one set of a kernel step's "tune" values did. `fault` says why it was skipped or rejected."""

    step: str
    defines: dict[str, str]
    seconds: float
    fault: str
    is_best: bool


def _show(line: bytes) -> None:
    print(line.decode(errors="replace"), file=sys.stderr, flush=True)


class Job:
    """A job from its file, or from a dict with the same keys, whose paths start at the working folder."""

    __module__ = "tilecl"

    def __init__(self, job: FileName | Mapping[str, Any]) -> None:
        if isinstance(job, Mapping):
            self._plan = _core.Job.from_text(json.dumps(job, default=os.fspath), os.getcwd())
        else:
            os.stat(job)
            self._plan = _core.Job.from_file(job)

    def run(
        self,
        given: Mapping[str, Any] | None = None,
        *,
        outputs: Mapping[str, FileName] | None = None,
        checkpoint: FileName | None = None,
        checkpoint_every: float = 600,
        should_suspend: Callable[[], Any] | None = None,
    ) -> dict[str, Any]:
        """Runs it, writes its outputs, and returns those and the names under "print".

        given: values for its params and inputs. A pathlib.Path is another file for an input.
        outputs: other files for its outputs.
        checkpoint: the folder in which it keeps what it takes to go on, every so many seconds, and from which it does.
        should_suspend: once it gives true, a run with checkpoints writes one and raises RuntimeError.

        The lines of its "print" steps go to sys.stderr.
        """
        plan, values = self._with_inputs(given)
        for name, path in (outputs or {}).items():
            plan.set_output(name, path)
        return plan.run(
            values, _show, checkpoint or "", checkpoint_every, lambda: bool(should_suspend and should_suspend())
        )

    def tune(
        self, given: Mapping[str, Any] | None = None, *, seconds: float = 300, tolerance: float = 1e-4
    ) -> list[KernelTrial]:
        """Searches the "tune" sets of its kernel steps, as `tilecl tune JOB` does, and stores the fastest.

        Gives the trials step by step, the fastest first. Ctrl-C keeps the best set so far.
        """
        plan, values = self._with_inputs(given)
        return [KernelTrial(*row) for row in plan.tune(values, seconds, tolerance)]

    def _with_inputs(self, given: Mapping[str, Any] | None) -> tuple[_core.Job, dict[str, Any]]:
        """The plan with the files among them, and the other values."""
        plan, values = self._plan.copy(), {}
        for name, value in (given or {}).items():
            if isinstance(value, os.PathLike):
                plan.set_input(name, value)
            else:
                values[name] = value
        return plan, values


def evaluate(expression: str, /, **names: Any) -> Any:
    """One expression of the job language, such as evaluate("sum(x * y)", x=a, y=b)."""
    return _core.evaluate(expression, names)


def compute(*arrays: Any) -> None:
    """Starts computing the arrays together, and keeps their items. No result needs it; synchronize() then waits."""
    _core.compute([x for x in arrays if isinstance(x, ndarray)])
