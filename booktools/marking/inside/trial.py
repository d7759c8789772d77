"""Run the code that one answer needs, and give the answer to its check."""

import inspect
import linecache
import marshal
import random
import sys
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any, NoReturn
from unittest.mock import Mock

import numpy as np
import torch

from imagemodels.selfcheck.reading import OWN_WORK
from imagemodels.selfcheck.tasks import Task, conforming
from imagemodels.selfcheck.verdict import Verdict

from .limits import Finish
from .snapshot import Snapshot
from .watch import Watch

JOB, FILES = "job", "files"  # in the folder of the submission
VERDICT = "__verdict__"  # what a program calls in place of a self-check

# With this, a library's function runs as part of the student's code.
_THROUGH = compile("lambda *a, **k: answer(*a, **k)", "<cell>", "eval")


def trial(
    folder: Path, checks: ModuleType, snapshot: Snapshot, finish: Finish
) -> None:
    job = marshal.loads((folder / JOB).read_bytes())
    check, seed = getattr(checks, job["check"]), job["seed"]
    namespace = _notebook(folder, job, checks)

    def refuse(fault: str) -> NoReturn:
        finish("refused", f"Wrong. {fault[0].upper()}{fault[1:]}.")

    earlier = (getattr(checks, name) for name in job["earlier"])
    fallbacks = [task.stand_in for task in earlier if isinstance(task, Task)]
    watch = Watch(checks, fallbacks, snapshot, refuse)
    random.seed(seed)
    np.random.seed(seed)
    torch.manual_seed(seed)
    watch.start()
    errors = _run(job["steps"], namespace)
    if job["answer"] not in namespace:
        missing = f"Wrong. `{job['answer']}` could not be defined."
        finish("wrong", "\n".join([missing, *errors]))
    answer = namespace[job["answer"]]
    written = inspect.isfunction(answer) and watch.is_students(
        answer.__code__.co_filename
    )
    if callable(answer) and not (written or inspect.isclass(answer)):
        answer = eval(_THROUGH, {"answer": answer})
    watch.confirm()
    try:
        message = check(answer, seed=seed).message
    except BaseException as error:  # the check has caught the ordinary ones
        message = f"Wrong. Your code raised {type(error).__name__}."
    if message == "Right.":
        watch.confirm()
        finish("right", message)
    if OWN_WORK in message:  # the check saw this by reading the code
        finish("refused", message)
    kind = "wrong" if message.startswith("Wrong.") else "blank"
    finish(kind, "\n".join([message, *errors]))


def _notebook(
    folder: Path, job: dict[str, Any], checks: ModuleType
) -> dict[str, Any]:
    """The namespace of a notebook, in a folder with the student's files."""
    for path in (folder / FILES).iterdir():
        if path.name not in job["written"]:
            Path(path.name).symlink_to(path)
    for name, text in job["written"].items():
        Path(name).write_text(text, "utf8")
    sys.path.append(str(Path.cwd()))
    linecache.clearcache()
    for name, text in job["cells"].items():
        linecache.cache[name] = len(text), None, text.splitlines(True), name

    def verdict(name: str, *right: Any) -> Verdict:
        """With the student's answer if it was right, or else a stand-in."""
        stand_in = getattr(getattr(checks, name), "stand_in", None)
        used = conforming(right[0]) if right else stand_in
        return Verdict("Wrong." if used is None else "Right.", used)

    notebook = sys.modules["__main__"] = ModuleType("__main__")
    given = {VERDICT: verdict, "get_ipython": Mock(), "display": print}
    vars(notebook).update(given)
    return vars(notebook)


def _run(
    steps: list[tuple[CodeType, set[str]]], namespace: dict[str, Any]
) -> list[str]:
    """Run each statement, and describe those that fail. In a notebook whose
    cells were moved, one may come before a name that it needs. It is then
    tried again."""
    errors = []
    while True:
        early = []
        for code, binds in steps:
            try:
                exec(code, namespace)
            except NameError as error:
                early.append((code, binds, _described(code, error)))
            except BaseException as error:
                errors.append(_described(code, error))
        again = [(c, b) for c, b, _ in early if not b <= namespace.keys()]
        if len(again) in (0, len(steps)):
            return errors + [description for *_, description in early]
        steps = again


def _described(code: CodeType, error: BaseException) -> str:
    place = code.co_filename.strip("<>")
    return f"Before that, {place} raised {type(error).__name__}: {error}"
