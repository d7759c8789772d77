"""Find out whether a synthesis has copied its exemplar."""

import torch
import torch.nn.functional as F
from torch import Tensor

from imagemodels.inputs import IMAGE, checked
from imagemodels.progress import steps_of

# The numbers of patches of the two images that are compared at a time.
_QUERIES, _CANDIDATES = 256, 4096
_GROUP = 64


@checked("widen", x=IMAGE, u=IMAGE)
def nearest_patches(
    x: Tensor, u: Tensor, size: int = 8, stride: int = 2
) -> tuple[Tensor, Tensor]:
    """Match a grid of patches of ``x`` with all patches of ``u``, both
    taken as periodic.

    The time grows as the product of their areas. Beyond a few copies of the
    two images, the memory holds only 4,352 patches and 4 MB of distances.

    Args:
        x: The synthesis, ``(H, W)`` or ``(3, H, W)``.
        u: The exemplar, with the same channels. Its size may differ.
        size: The side of a patch in pixels, typically 8 to 16.
        stride: The spacing of the patches of ``x`` in pixels, such as 2.

    Returns:
        Each patch's root mean squared distance from its best match,
        ``(h, w)``, and the shift from it to that match, ``(h, w, 2)``.
    """
    if x.shape[:-2].numel() != u.shape[:-2].numel():
        raise ValueError(
            "x and u must have the same channels, but their shapes are "
            f"{tuple(x.shape)} and {tuple(u.shape)}"
        )
    if not 1 <= size <= 1 + min(*x.shape[-2:], *u.shape[-2:]):
        raise ValueError(f"a {size}×{size} patch does not fit both images")
    centre = u.mean()  # distances lose precision far from zero
    queries = _patches(x - centre, size)[::stride, ::stride]
    candidates = _patches((u - centre).to(queries), size)
    (height, width), (h, w) = u.shape[-2:], queries.shape[:2]
    blocks = torch.arange(h * w, device=x.device).split(_QUERIES)
    best = _search(queries.detach(), blocks, candidates.detach())
    # A list of small results would fragment the memory between the blocks.
    norms = queries.new_empty(h * w)
    for block in blocks:
        errors = _take(queries, block) - _take(candidates, best[block])
        norms[block] = errors.norm(dim=1)
    distances = norms.view(h, w) / queries[0, 0].numel() ** 0.5
    best = best.view(h, w)
    rows, columns = (stride * torch.arange(n).to(best) for n in (h, w))
    down, across = best // width - rows[:, None], best % width - columns
    return distances, torch.stack([down % height, across % width], -1)


def shifted_share(shifts: Tensor) -> float:
    """The share of patches that have the commonest shift: 1 for a
    shifted copy, and near 0 for a new image.

    Args:
        shifts: The shifts ``(h, w, 2)`` in pixels that
            :func:`nearest_patches` returns.
    """
    pairs = torch.as_tensor(shifts).flatten(0, 1).long()
    pairs = pairs - pairs.amin(0)
    codes = pairs[:, 0] * (pairs[:, 1].max() + 1) + pairs[:, 1]
    _, counts = codes.unique(return_counts=True)
    return float(counts.max() / counts.sum())


def _patches(x: Tensor, size: int) -> Tensor:
    """A view ``(H, W, C, size, size)`` of the patch at each pixel."""
    planes = x.reshape(1, -1, *x.shape[-2:])
    wrapped = F.pad(planes, (0, size - 1, 0, size - 1), "circular")[0]
    return wrapped.unfold(1, size, 1).unfold(2, size, 1).movedim(0, 2)


def _take(patches: Tensor, numbers: Tensor) -> Tensor:
    """The patches with these numbers, counted row by row, as vectors."""
    width = patches.shape[1]
    return patches[numbers // width, numbers % width].flatten(1)


def _search(
    queries: Tensor, blocks: tuple[Tensor, ...], candidates: Tensor
) -> Tensor:
    """The number of the nearest candidate, for each query."""
    count = candidates.shape[:2].numel()
    # The last candidate is repeated, to fill the last group.
    numbers = torch.arange(count + -count % _GROUP, device=queries.device)
    parts = numbers.clamp(max=count - 1).split(_CANDIDATES)
    lowest = queries.new_full([queries.shape[:2].numel()], torch.inf)
    best = torch.zeros_like(lowest, dtype=torch.int64)
    for step in steps_of("matching patches", len(parts) * len(blocks)):
        part, block = parts[step // len(blocks)], blocks[step % len(blocks)]
        if step % len(blocks) == 0:
            vectors = _take(candidates, part)
            norms = vectors.square().sum(1)
        # |q - c|², less the term |q|² that all candidates share
        costs = torch.addmm(norms, _take(queries, block), vectors.T, alpha=-2)
        cost, place = _minimum(costs)
        best[block] = part[place].where(cost < lowest[block], best[block])
        lowest[block] = cost.minimum(lowest[block])
    return best


def _minimum(costs: Tensor) -> tuple[Tensor, Tensor]:
    """``costs.min(1)``. Finding a least value is many times faster than
    finding its place, so only the best group of columns is searched."""
    groups = costs.unflatten(1, (-1, _GROUP))
    group = groups.amin(2).argmin(1)
    cost, place = groups[torch.arange(len(costs)).to(group), group].min(1)
    return cost, _GROUP * group + place
