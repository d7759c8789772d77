"""Draw images so that they can be compared: one scale, no smoothing."""

import math
from collections.abc import Mapping

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.image import AxesImage
from matplotlib.patches import Rectangle
from torch import Tensor

from imagemodels.metrics import psnr

WIDTH = 8.4  # inches: the width of the text


def draw(
    ax: Axes,
    x: Tensor,
    title: str = "",
    limits: tuple[float, float] = (0, 1),
    cmap: str = "gray",
) -> AxesImage:
    """Draw one grey ``(H, W)`` or colour ``(3, H, W)`` image."""
    x = x.detach().cpu()
    while x.ndim > 2 and len(x) == 1:
        x = x[0]
    if x.ndim == 3:
        x = x.movedim(0, -1).clamp(0, 1)
    ax.set_title(title)
    ax.set_axis_off()
    low, high = limits
    return ax.imshow(
        x.numpy(), cmap, vmin=low, vmax=high, interpolation="nearest"
    )


def show(
    images: Mapping[str, Tensor],
    truth: Tensor | None = None,
    zoom: tuple[int, int, int] | None = None,
    columns: int | None = None,
    limits: tuple[float, float] = (0, 1),
) -> None:
    """Show titled images side by side, on the one grey scale ``limits``.

    With ``truth``, each title gains the image's PSNR. With ``zoom``, a
    (row, column, size) square is enlarged beneath each image.
    """
    arrange(images, truth, zoom, columns, limits)
    plt.show()


def titled(title: str, x: Tensor, truth: Tensor | None) -> str:
    """``title``, followed by the PSNR of ``x`` if there is a truth."""
    if truth is None or x is truth:
        return title
    return f"{title}, {psnr(x.flatten(0, -2), truth.flatten(0, -2)):.2f} dB"


def arrange(
    images: Mapping[str, Tensor],
    truth: Tensor | None = None,
    zoom: tuple[int, int, int] | None = None,
    columns: int | None = None,
    limits: tuple[float, float] = (0, 1),
) -> Figure:
    """The figure of :func:`show`, not yet shown."""
    columns = columns or len(images)
    rows, each = math.ceil(len(images) / columns), 2 if zoom else 1
    height, width = next(iter(images.values())).shape[-2:]
    side = min(WIDTH / columns, 4.2)
    ratios = [height / width, 1][:each] * rows
    figure, grid = plt.subplots(
        rows * each,
        columns,
        figsize=(side * columns, side * sum(ratios) + 0.25 * rows),
        height_ratios=ratios,
        squeeze=False,
    )
    for ax in grid.flat:
        ax.set_axis_off()
    for i, (title, x) in enumerate(images.items()):
        row, column = each * (i // columns), i % columns
        draw(grid[row, column], x, titled(title, x, truth), limits)
        if zoom:
            top, left, size = zoom
            frame = Rectangle((left - 0.5, top - 0.5), size, size)
            frame.set(fill=False, edgecolor="#E69F00", linewidth=1.2)
            grid[row, column].add_patch(frame)
            detail = x[..., top : top + size, left : left + size]
            draw(grid[row + 1, column], detail, limits=limits)
    return figure


def mosaic(images: Tensor, columns: int) -> Tensor:
    """Lay a batch of small grey images out as one, row by row.
    ``columns`` must divide their number."""
    height, width = images.shape[-2:]
    grid = images.reshape(-1, columns, height, width).transpose(1, 2)
    return grid.reshape(-1, columns * width)


def show_rows(rows: Mapping[str, Tensor]) -> None:
    """Show batches of small grey images, each as one labelled row."""
    columns = len(next(iter(rows.values())))
    size = (WIDTH, (WIDTH - 1) / columns * len(rows) + 0.2)
    _, grid = plt.subplots(len(rows), figsize=size, squeeze=False)
    for ax, (title, images) in zip(grid.flat, rows.items(), strict=True):
        draw(ax, mosaic(images, columns))
        ax.text(
            -0.01, 0.5, title, ha="right", va="center", transform=ax.transAxes
        )
    plt.show()


def panels(count: int, height: float = 2.9) -> np.ndarray:
    """An array of ``count`` axes in a row, as wide as the text."""
    size = (min(WIDTH, 5.5 * count), height)
    return plt.subplots(1, count, figsize=size, squeeze=False)[1][0]
