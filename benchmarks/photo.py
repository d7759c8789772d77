"""The functions of `imagemodels.photo` on public test sets."""

import argparse
import re
import time
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path

import numpy as np
import torch
from scipy.ndimage import gaussian_filter
from torch import Tensor

from benchmarks.exposures import FILTERS, Filter, pair
from benchmarks.folders import files_in
from benchmarks.jpeg_file import through_jpeg
from benchmarks.scores import aligned_psnr
from imagemodels import photo, pretrained
from imagemodels.colour import quantise
from imagemodels.data import load_image, picture, picture_names
from imagemodels.metrics import colour_psnr
from imagemodels.resize import enlarge, resize, shrink

SIDE = 192  # of the crops for validation


def score(result: Tensor, truth: Tensor) -> float:
    """The PSNR over all channels, of the result as a file would hold it."""
    return colour_psnr(quantise(result), truth).item()


def noisy(args: argparse.Namespace) -> None:
    """Real noise: pairs of files NAME_real and NAME_mean, as in PolyU."""
    rows = []
    for path in args.folder:
        if "_real" in path.name:
            mean = path.with_name(path.name.replace("_real", "_mean"))
            y, x = load_image(path, colour=True), load_image(mean, colour=True)
            rows.append([score(y, x), score(photo.denoise(y), x)])
    before, after = np.mean(rows, axis=0)
    worse = sum(b < a for a, b in rows)
    print(f"{before:.2f} dB noisy, {after:.2f} dB denoised")
    print(f"{worse} of {len(rows)} photographs became worse")


def transplanted(args: argparse.Namespace) -> None:
    """Real noise without pairs, for choosing between networks. Each file is
    a crop of a real photograph that shows an even surface, so its fine detail
    is noise. At most 192×192 pixels of that noise are scaled to 4 grey levels,
    and added to the centre of each validation picture: as it is, and upsampled
    twice, which makes it as soft as a photograph at full size. With --scenes,
    it is also added to nine crops of each of those photographs, after they
    have been reduced to half of their size."""

    def add(noise: Tensor, scene: Tensor) -> tuple[Tensor, Tensor]:
        x = _centre(scene, *noise.shape[1:])
        return quantise(x + noise), x

    kinds = {}
    for path in args.folder:
        crop = load_image(path, colour=True)[:, :SIDE, :SIDE]
        noise = crop - torch.tensor(gaussian_filter(crop, (0, 10, 10)))
        kinds[path.stem] = partial(add, 4 / 255 * noise / noise.std())
    _print_gains(kinds, args.scenes)


def processed(args: argparse.Namespace) -> None:
    """The scenes of `transplanted`, photographed by simulated cameras that
    denoise and sharpen. The reference is a mean of many exposures."""

    def expose(smooth: Filter, scene: Tensor) -> tuple[Tensor, Tensor]:
        return pair(_centre(scene, SIDE, SIDE), smooth)

    torch.manual_seed(0)
    kinds = {name: partial(expose, f) for name, f in FILTERS.items()}
    _print_gains(kinds, args.scenes)


def _print_gains(
    kinds: Mapping[str, Callable[..., tuple[Tensor, Tensor]]],
    photographs: list[Path] | None,
) -> None:
    """Each kind of noise turns a scene into a noisy and a clean image."""

    def gain(y: Tensor, x: Tensor) -> float:
        return score(photo.denoise(y), x) - score(y, x)

    sharp = [picture(n, colour=True) for n in picture_names("validation")]
    scenes = {
        "sharp": sharp,
        "soft": [enlarge(x, 2).clamp(0, 1) for x in sharp],
    }
    if photographs:
        scenes["crops"] = [x for path in photographs for x in _crops(path)]
    rows = {
        name: [np.mean([gain(*make(x)) for x in s]) for s in scenes.values()]
        for name, make in kinds.items()
    }
    rows["mean"] = np.mean(list(rows.values()), axis=0)
    print("| Gain, dB |", " | ".join(scenes), "|")
    print("|---" * (1 + len(scenes)) + "|")
    for name, gains in rows.items():
        print(f"| {name} |", " | ".join(f"{g:.2f}" for g in gains), "|")


def _crops(path: Path) -> list[Tensor]:
    """The crops whose centres divide each side into quarters."""
    x = load_image(path, colour=True)
    x = resize(x, x.shape[1] // 2, x.shape[2] // 2).clamp(0, 1)
    tops, lefts = (
        [max(side * k // 4 - SIDE // 2, 0) for k in (1, 2, 3)]
        for side in x.shape[1:]
    )
    return [x[:, i : i + SIDE, j : j + SIDE] for i in tops for j in lefts]


def _centre(x: Tensor, height: int, width: int) -> Tensor:
    top, left = (x.shape[1] - height) // 2, (x.shape[2] - width) // 2
    return x[:, top : top + height, left : left + width]


def clean(args: argparse.Namespace) -> None:
    """How little clean, sharp images are changed."""
    images = [load_image(path, colour=True) for path in args.folder]
    scores = [score(photo.denoise(x), x) for x in images]
    print(f"denoise: {np.mean(scores):.1f} dB, at least {min(scores):.1f} dB")
    changed = [s for x in images if (s := score(photo.deblur(x), x)) < np.inf]
    print(
        f"deblur changes {len(changed)} of {len(images)}:", np.round(changed)
    )


def shaken(args: argparse.Namespace) -> None:
    """Real shake: files imI_kJ and their sharp versions imI, as in Levin et
    al. (2009). Their kernels kJ are turned by 180° before use."""
    files, kernels = {p.stem: p for p in args.folder}, np.load(args.kernels)
    rows = []
    for name, path in files.items():
        if not (parts := re.fullmatch(r"(\w+)_(k\d+)", name)):
            continue
        y, x = load_image(path), load_image(files[parts[1]])
        row = [aligned_psnr(y, x)]
        for kernel in (None, torch.tensor(kernels[parts[2]]).flip(0, 1)):
            start = time.process_time()
            result = photo.deblur(y, kernel)
            row += [time.process_time() - start, aligned_psnr(result, x)]
        rows.append(row)
    before, blind_time, blind, given_time, given = np.mean(rows, axis=0)
    print(f"shaken: {before:.2f} dB")
    print(f"blind: {blind:.2f} dB, in {blind_time:.1f} s of CPU time each")
    print(f"with the kernel: {given:.2f} dB, in {given_time:.1f} s")


def small(args: argparse.Namespace) -> None:
    """Bicubic downsampling by four, then a JPEG file of quality 75. The PSNR
    is over the three colours, without four pixels at each border."""
    S = pretrained.load("sr-x4")
    methods: dict[str, Callable[[Tensor], Tensor]] = {
        "bicubic": lambda y: enlarge(y, 4),
        "sr-x4": lambda y: S(y[None])[0],
        "photo.upscale": lambda y: photo.upscale(y, 4),
    }
    rows = []
    for path in args.folder:
        x = load_image(path, colour=True)
        x = x[:, : x.shape[1] & ~3, : x.shape[2] & ~3]
        y = through_jpeg(shrink(x, 4), quality=75)
        inner = ..., slice(4, -4), slice(4, -4)
        rows.append([score(f(y)[inner], x[inner]) for f in methods.values()])
    for name, mean in zip(methods, np.mean(rows, axis=0), strict=True):
        print(f"{name}: {mean:.2f} dB")


def blurs(_: argparse.Namespace) -> None:
    """Chapter 2's experiment with Gaussian blurs of the wrong width."""
    x = picture("dogs")[150:406, 80:336]
    padded = torch.nn.functional.pad(x[None], [10] * 4, "reflect")
    print("| Blur, pixels | Bicubic, dB | photo.upscale, dB |\n|---|---|---|")
    for width in np.arange(0.5, 3.1, 0.25):
        taps = torch.softmax(
            -((torch.arange(24) - 11.5) ** 2) / 2 / width**2, 0
        )
        kernel = torch.outer(taps, taps)[None, None]
        y = torch.nn.functional.conv2d(padded, kernel, stride=4)[0]
        plain, ours = score(enlarge(y, 4), x), score(photo.upscale(y, 4), x)
        print(f"| {width:.2f} | {plain:.2f} | {ours:.2f} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    commands = parser.add_subparsers(required=True)
    for run in (noisy, transplanted, processed, clean, shaken, small, blurs):
        command = commands.add_parser(run.__name__, help=run.__doc__)
        command.set_defaults(run=run)
        if run not in (processed, blurs):
            command.add_argument("folder", type=files_in, help="of images")
        if run in (transplanted, processed):
            command.add_argument(
                "--scenes", type=files_in, help="a folder of large photographs"
            )
        if run is shaken:
            command.add_argument("kernels", help="an .npz file")
    args = parser.parse_args()
    args.run(args)


if __name__ == "__main__":
    main()
