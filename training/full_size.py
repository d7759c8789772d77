"""Cut clean scenes and samples of real noise from full-size photographs.

    apt-get download lomiri-wallpapers-16.04 mate-backgrounds lxqt-themes \\
        plasma-workspace-wallpapers forensics-samples-files krank
    for package in *.deb; do dpkg -x "$package" unpacked; done

These packages are from Debian 12. Also extract two source archives into
`unpacked`. Both are in https://deb.debian.org/debian/pool/main:

    e/exiv2/exiv2_0.27.6.orig.tar.gz
    b/budgie-backgrounds/budgie-backgrounds_3.0.orig.tar.xz

Then run

    python -m training.full_size unpacked work/scenes work/noise

The recipe of `denoiser-camera` takes the two folders as `--photographs` and
`--noise`. Files that are already in the folders stay there. The file
`full_size.toml` lists the photographs.
"""

import argparse
import tomllib
from collections.abc import Iterator
from pathlib import Path

import torch.nn.functional as F
from torch import Tensor

from imagemodels.data import load_image, save_image
from imagemodels.resize import resize
from training.common.noise_samples import SIDE, fine_detail

PACKAGES = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf8"))


def scenes(x: Tensor) -> list[Tensor]:
    """Parts of about 900 pixels a side that are not empty. The photograph is
    first reduced to half of its size, which removes most of its noise."""
    x = resize(x, x.shape[1] // 2, x.shape[2] // 2)
    rows, columns = (max(1, round(side / 900)) for side in x.shape[1:])
    parts = [p for row in x.chunk(rows, 1) for p in row.chunk(columns, 2)]
    return [part for part in parts if part.mean(0).std() > 0.06]


def even_surfaces(x: Tensor, most: int = 16) -> Tensor:
    """The crops ``(N, 3, SIDE, SIDE)`` whose fine detail is weak, and equally
    strong everywhere. Clipped crops are left out."""
    crops = x.unfold(1, SIDE, SIDE).unfold(2, SIDE, SIDE)
    crops = crops.flatten(1, 2).transpose(0, 1)
    variances = F.avg_pool2d(fine_detail(crops).square().mean(1), 24)
    unevenness = variances.amax((1, 2)) / variances.amin((1, 2))
    levels = 255 * variances.mean((1, 2)).sqrt()
    is_clipped = ((crops.mean((2, 3)) - 0.5).abs() > 0.47).any(1)
    is_noise = (unevenness < 3) & (levels > 0.9) & (levels < 9) & ~is_clipped
    return crops[is_noise][unevenness[is_noise].argsort()[:most]]


def _photographs(unpacked: Path, use: str) -> Iterator[Tensor]:
    for package, entry in PACKAGES.items():
        for pattern in entry[use]:
            if not (paths := sorted(unpacked.rglob(pattern))):
                raise SystemExit(f"{unpacked} has no {pattern}, of {package}")
            yield from (load_image(path, colour=True) for path in paths)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    for name in ("unpacked", "scenes", "noise"):
        parser.add_argument(name, type=Path)
    args = parser.parse_args()
    for use, cut in (("noise", even_surfaces), ("scenes", scenes)):
        folder = getattr(args, use)
        folder.mkdir(parents=True, exist_ok=True)
        for i, x in enumerate(_photographs(args.unpacked, use)):
            for k, part in enumerate(cut(x)):
                save_image(folder / f"full-size-{i}-{k}.png", part)


if __name__ == "__main__":
    main()
