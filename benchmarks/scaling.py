"""How the time of each function grows with the size of the image.

Each function runs on one thread, on grey images of 256×256 pixels and of
ten times as many: 810×810, and 808×808, whose side has the prime factor
101. With --large it runs instead on a 12-megapixel colour image, in a
process of its own, and the table gives that process's peak memory (Linux
and macOS). Times are processor times. Each function has its default number
of steps, but `synthesise`, `transfer_style` and the rows with real borders
take 20. With far fewer, the first line search of L-BFGS would decide the
time, and its length differs from one image to another.
"""

import argparse
import multiprocessing
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import cached_property
from typing import Any

import torch
from torch import Tensor

from benchmarks.memory import peak_megabytes
from imagemodels import evaluation, linear, metrics, textures, tv, wavelets
from imagemodels.borders import mirror_to_multiple
from imagemodels.data import picture
from imagemodels.nlmeans import nl_means
from imagemodels.operators import (
    Blur,
    CroppedBlur,
    gaussian_transfer,
    shake_kernel,
)
from imagemodels.resize import resize
from imagemodels.textures import transfer_style
from imagemodels.wavelets import inverse_wavelet_transform as inverse

SIDES = (256, 810, 808)
LARGE = (3000, 4000)
LIMIT = 15  # ten times the pixels may take this many times as long
SIGMA = 0.1


class Problem:
    """The inputs at one size. Each is made when a function first asks."""

    def __init__(self, height: int, width: int, colour: bool = False) -> None:
        torch.manual_seed(0)
        self.filters = textures.RandomFilters(channels=3 if colour else 1)
        self.x = resize(picture("mountains", colour), height, width)
        self.y = torch.randn_like(self.x).mul_(SIGMA).add_(self.x)
        self.exemplar = self.x[..., :64, :64]

    @cached_property
    def sixteens(self) -> Tensor:
        return mirror_to_multiple(self.y, 16)

    @cached_property
    def transfer(self) -> Tensor:
        return gaussian_transfer(1.5, self.x.shape)

    @cached_property
    def spectrum(self) -> Tensor:
        return linear.periodogram(self.x)

    @cached_property
    def blur(self) -> Blur:
        return Blur(self.transfer)


ROWS: dict[str, Callable[[Problem], Any]] = {
    # A periodic method cannot scale better than the transform that it uses.
    "fft2": lambda p: torch.fft.fft2(p.y),
    "wiener": lambda p: linear.wiener(p.y, p.transfer, p.spectrum, SIGMA),
    "tikhonov": lambda p: linear.tikhonov(p.y, p.transfer, 0.1),
    "tikhonov_restore": lambda p: linear.tikhonov_restore(p.y, p.blur, 0.1),
    "tv_denoise": lambda p: tv.tv_denoise(p.y, 0.08),
    "tv_restore": lambda p: tv.tv_restore(p.y, p.blur, 0.02),
    "tikhonov_restore-borders": lambda p: linear.tikhonov_restore(
        p.y, CroppedBlur(shake_kernel()), 0.01, steps=20
    ),
    "tv_restore-borders": lambda p: tv.tv_restore(
        p.y, CroppedBlur(shake_kernel()), 0.001, steps=20
    ),
    "nl_means": lambda p: nl_means(p.y, SIGMA, 0.8 * SIGMA),
    "soft_threshold": lambda p: wavelets.soft_threshold(p.y, 0.1),
    "wavelet_transform": lambda p: wavelets.wavelet_transform(p.sixteens),
    "inverse_wavelet_transform": lambda p: inverse(p.sixteens),
    "wavelet_denoise": lambda p: wavelets.wavelet_denoise(p.y, 0.15),
    "psnr": lambda p: metrics.psnr(p.y, p.x),
    "ssim": lambda p: metrics.ssim(p.y, p.x),
    "detail_distance": lambda p: evaluation.detail_distance([p.y], [p.x]),
    "detail_profiles": lambda p: evaluation.detail_profiles(p.y[None]),
    "periodic_component": lambda p: textures.periodic_component(p.x),
    "adsn": lambda p: textures.adsn(p.x),
    "rpn": lambda p: textures.rpn(p.x),
    "spectrum_projection": lambda p: textures.spectrum_projection(p.y, p.x),
    "spectrum_error": lambda p: textures.spectrum_error(p.y, p.x),
    "nearest_patches": lambda p: textures.nearest_patches(p.y, p.exemplar),
    "RandomFilters": lambda p: p.filters(p.x),
    "gram_loss": lambda p: textures.gram_loss(p.x, p.filters),
    "synthesise": lambda p: textures.synthesise(p.x, p.filters, 1, steps=20),
    "transfer_style": lambda p: transfer_style(p.x, p.y, p.filters, steps=20),
}


def seconds(name: str, problem: Problem) -> float:
    """The time of one call."""
    start = time.process_time()
    ROWS[name](problem)
    return time.process_time() - start


def best_seconds(name: str, problem: Problem) -> float:
    """The least time of at least two calls, and more if they are quick."""
    times: list[float] = []
    while len(times) < 2 or (sum(times) < 0.5 and len(times) < 50):
        times.append(seconds(name, problem))
    return min(times)


def at_twelve_megapixels(name: str) -> str:
    """The cells of one row of the table, to be run in a new process."""
    torch.set_num_threads(1)
    try:
        taken = seconds(name, Problem(*LARGE, colour=True))
    except ValueError as refusal:
        return f"refused: {refusal} |"
    return f"{taken:.1f} | {peak_megabytes():.0f}"


def print_growth(names: list[str]) -> None:
    problems = [Problem(side, side) for side in SIDES]
    print("| Function | 256², ms | 810², ms | Ratio | 808², ms | Ratio |")
    print("|---|---|---|---|---|---|")
    over = []
    for name in names:
        base, *others = (best_seconds(name, p) for p in problems)
        cells = [f"{1000 * t:.1f} | {t / base:.1f}" for t in others]
        print(f"| `{name}` | {1000 * base:.2f} | {' | '.join(cells)} |")
        if max(others) > LIMIT * base:
            over.append(name)
    print(f"\nRatio above {LIMIT}: {', '.join(over) or 'none'}")


def print_large(names: list[str]) -> None:
    print("| Function, 3×3000×4000 | Seconds | Peak MB |\n|---|---|---|")
    context = multiprocessing.get_context("spawn")
    for name in names:
        with ProcessPoolExecutor(1, context) as pool:
            cells = pool.submit(at_twelve_megapixels, name).result()
        print(f"| `{name}` | {cells} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help="by default, all functions")
    parser.add_argument("--large", action="store_true", help="12 megapixels")
    args = parser.parse_args()
    if unknown := set(args.names) - set(ROWS):
        parser.error(f"no row {sorted(unknown)}; choose from {list(ROWS)}")
    torch.set_num_threads(1)
    (print_large if args.large else print_growth)(args.names or list(ROWS))


if __name__ == "__main__":
    main()
