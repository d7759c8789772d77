"""Memory for the feature maps of large images.

PyTorch takes fresh memory from the system for every large tensor, and clearing
it can take a third of the time of a synthesis. So the maps use NumPy's memory,
which Linux gives out in larger pages, and which an optimiser can reuse.
"""

import math
import weakref
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar

import numpy as np
import torch
from torch import Tensor

_LARGE = 2**22  # bytes
_spare: ContextVar[list[np.ndarray]] = ContextVar("spare")


@contextmanager
def reusing_memory() -> Iterator[None]:
    """Inside this block, :func:`empty` reuses the memory of dead tensors."""
    token = _spare.set([])
    try:
        yield
    finally:
        _spare.reset(token)


def empty(like: Tensor, shape: Sequence[int]) -> Tensor:
    """``like.new_empty(shape)``, in NumPy's memory if it is large."""
    size = math.prod(shape) * like.itemsize
    if size < _LARGE or not like.is_cpu or _is_transformed(like):
        return like.new_empty(shape)
    raw = _bytes(size + 64)
    # With PyTorch's usual alignment, every run rounds in the same way.
    aligned = raw[-raw.ctypes.data % 64 :][:size]
    # This view lives as long as any tensor uses its memory.
    weakref.finalize(aligned, lambda: _spare.get([]).append(raw))
    return torch.from_numpy(aligned).view(like.dtype).view(shape).detach()


def _bytes(size: int) -> np.ndarray:
    """A spare array. If none fits, all are released, so that reuse never
    raises the peak of the memory that the maps need."""
    spare = _spare.get([])
    for i, raw in enumerate(spare):
        if raw.size == size:
            return spare.pop(i)
    spare.clear()
    return np.empty(size, np.uint8)


def joined(parts: Iterable[Tensor], height: int) -> Tensor:
    """Join strips ``(..., rows, W)`` that have ``height`` rows in all. Unlike
    ``torch.cat``, this does not hold all the strips at once."""
    top = 0
    for part in parts:
        *leading, rows, width = part.shape
        if rows == height:
            return part
        if top == 0:
            whole = empty(part, (*leading, height, width))
        whole[..., top : top + rows, :] = part
        top += rows
    return whole


def _is_transformed(x: Tensor) -> bool:
    """Under ``torch.func``, a tensor has no memory of its own."""
    try:
        x.data_ptr()
    except RuntimeError:
        return True
    return False
