"""Read a student's answer, to see whether the library does its work."""

import dis
import inspect
import re
import sysconfig
from collections.abc import Iterator
from functools import partial
from itertools import pairwise
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

import torch

from imagemodels.selfcheck.compare import Wrong

# By these words the marker tells a refused answer from a wrong one.
OWN_WORK = "the task is to write it yourself"

_CHECKS = Path(__file__).parent
_INSTALLED = tuple(
    str(folder)
    for folder in (
        _CHECKS.parent,
        Path(torch.__file__).parents[1],
        *map(sysconfig.get_path, ("stdlib", "purelib")),
    )
)
_ATTRIBUTE = ("LOAD_ATTR", "LOAD_METHOD", "IMPORT_FROM")


def is_installed(filename: str) -> bool:
    """Whether a source file belongs to a library, and not to the student."""
    return filename.startswith(_INSTALLED)


def own_work(answer: Any, *ready_made: Any, fault: str = "") -> None:
    """Raise :class:`Wrong` if an answer uses a ready-made version of itself.

    The answer's code is read, and so is the code of the student's other
    functions and classes that it names.

    Args:
        answer: The student's function or class.
        *ready_made: The functions, methods and classes that would do the
            task for the student.
        fault: What to tell the student. The default names the function, and
            says that the task is to write it.
    """
    waiting, seen = [answer], {}
    while waiting:
        value = waiting.pop()
        if id(value) in seen:
            continue
        seen[id(value)] = value  # kept alive, so that its id is not reused
        for ready in ready_made:
            name = _name_of(ready)
            if value is ready or (isinstance(value, _Name) and value == name):
                raise Wrong(fault or not_your_own(ready))
        waiting.extend(_parts(value))


def not_your_own(ready: Any) -> str:
    """What to tell a student whose answer uses this ready-made version."""
    return (
        f"your answer uses the library's `{_name_of(ready)}`, and {OWN_WORK}"
    )


def _name_of(ready: Any) -> str:
    # PyTorch names torch.fft.fft2 "fft_fft2".
    return re.sub("^(fft|linalg)_", "", ready.__name__)


class _Name(str):
    """The name of an attribute, or of something imported in a function."""


def _parts(value: Any) -> Iterator[Any]:
    """What a function, a class or a network of the student's refers to."""
    if isinstance(value, partial):
        yield from (value.func, *value.args, *value.keywords.values())
    elif inspect.ismethod(value):
        yield value.__func__
    elif isinstance(value, torch.nn.Module):
        yield from (type(value), *value.children())
    elif inspect.isclass(value):
        yield from value.__bases__
        yield from filter(inspect.isfunction, vars(value).values())
    elif inspect.isfunction(value):
        source = value.__code__.co_filename
        if is_installed(source) and not source.startswith(str(_CHECKS)):
            return
        yield from value.__defaults__ or ()
        yield from inspect.getclosurevars(value).nonlocals.values()
        yield from _named_by(value.__code__, value.__globals__)


def _is_library(module: ModuleType) -> bool:
    file = getattr(module, "__file__", None)
    return file is None or is_installed(file)


def _named_by(code: CodeType, namespace: dict[str, Any]) -> Iterator[Any]:
    for before, step in pairwise(dis.get_instructions(code)):
        if step.opname == "LOAD_GLOBAL":
            yield namespace.get(step.argval)
        elif step.opname in _ATTRIBUTE and before.argval != "self":
            owner = namespace.get(str(before.argval))
            if inspect.ismodule(owner) and not _is_library(owner):
                yield getattr(owner, step.argval, None)
            else:
                yield _Name(step.argval)
        elif isinstance(step.argval, CodeType):
            yield from _named_by(step.argval, namespace)
