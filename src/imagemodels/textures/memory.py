"""Memory for the feature maps of large images.

PyTorch takes fresh memory from the system for every large tensor, and clearing
it can take a third of the time of a synthesis. So the maps use NumPy's memory,
which Linux gives out in larger pages, and which an optimiser can reuse.
"""

import math
import weakref
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar

import numpy as np
import torch
from torch import Tensor

_LARGE = 2**22  # bytes
_spare: ContextVar[defaultdict[int, list[np.ndarray]]] = ContextVar("spare")


@contextmanager
def reusing_memory() -> Iterator[None]:
    """Inside this block, :func:`empty` reuses the memory of dead tensors."""
    spare: defaultdict[int, list[np.ndarray]] = defaultdict(list)
    token = _spare.set(spare)
    try:
        yield
    finally:
        _spare.reset(token)
        for arrays in spare.values():
            arrays.clear()


def empty(like: Tensor, shape: Sequence[int]) -> Tensor:
    """``like.new_empty(shape)``, in NumPy's memory if it is large."""
    size = math.prod(shape) * like.itemsize
    if size < _LARGE or not like.is_cpu or _is_transformed(like):
        return like.new_empty(shape)
    spare = _spare.get(defaultdict(list))[size]
    raw = spare.pop() if spare else np.empty(size + 64, np.uint8)
    # With PyTorch's usual alignment, every run rounds in the same way.
    aligned = raw[-raw.ctypes.data % 64 :][:size]
    # This view lives as long as any tensor uses its memory.
    weakref.finalize(aligned, spare.append, raw)
    return torch.from_numpy(aligned).view(like.dtype).view(shape).detach()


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
