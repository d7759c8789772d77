"""The loss of detail that JPEG compression causes."""

import torch
import torch.nn.functional as F
from torch import Tensor

from imagemodels.borders import mirror_to_multiple
from imagemodels.colour import UNIT_COLOUR, from_ycbcr, quantise, to_ycbcr
from imagemodels.dct import dct_basis
from imagemodels.inputs import checked

# The quantisation steps at quality 50, in grey levels, for each frequency
# of an 8×8 block: tables K.1 and K.2 of the standard (ITU-T T.81).
_LUMINANCE = (
    (16, 11, 10, 16, 24, 40, 51, 61),
    (12, 12, 14, 19, 26, 58, 60, 55),
    (14, 13, 16, 24, 40, 57, 69, 56),
    (14, 17, 22, 29, 51, 87, 80, 62),
    (18, 22, 37, 56, 68, 109, 103, 77),
    (24, 35, 55, 64, 81, 104, 113, 92),
    (49, 64, 78, 87, 103, 121, 120, 101),
    (72, 92, 95, 98, 112, 100, 103, 99),
)
_CHROMINANCE = (
    (17, 18, 24, 47, 99, 99, 99, 99),
    (18, 21, 26, 66, 99, 99, 99, 99),
    (24, 26, 56, 99, 99, 99, 99, 99),
    (47, 66, 99, 99, 99, 99, 99, 99),
    *[(99,) * 8] * 4,
)


@checked(x=UNIT_COLOUR)
def jpeg(x: Tensor, quality: float | Tensor, subsample: bool = True) -> Tensor:
    """What a colour image becomes when it is saved as a JPEG file and read.

    Args:
        x: Colour images ``(..., 3, H, W)`` in [0, 1].
        quality: From 1 (smallest file) to 100. Cameras use about 95, and web
            pages about 75. A tensor ``(N, 1, 1, 1)`` gives one for each image.
        subsample: Whether the chrominance keeps only half of the resolution
            in each direction, as it does in most files ("4:2:0").
    """
    quality = torch.as_tensor(quality).to(x)
    if quality.min() < 1 or quality.max() > 100:
        raise ValueError("the quality must lie between 1 and 100")
    ycbcr = to_ycbcr(mirror_to_multiple(quantise(x), 16))
    ycbcr = ycbcr.reshape(-1, *ycbcr.shape[-3:])
    Y, C = ycbcr[:, :1] - 128 / 255, ycbcr[:, 1:]
    Y = _compress(Y, _steps(_LUMINANCE, quality)) + 128 / 255
    C = F.avg_pool2d(C, 2) if subsample else C
    C = _compress(C, _steps(_CHROMINANCE, quality))
    C = F.interpolate(C, Y.shape[-2:], mode="bilinear")
    rgb = from_ycbcr(torch.cat([Y, C], 1))
    return quantise(rgb[..., : x.shape[-2], : x.shape[-1]]).reshape(x.shape)


def _steps(table: tuple[tuple[int, ...], ...], quality: Tensor) -> Tensor:
    """Scale a table by the rule of libjpeg, which defines "quality"."""
    percent = torch.where(quality < 50, 5000 // quality, 200 - 2 * quality)
    levels = (quality.new_tensor(table) * percent[..., None, None] + 50) // 100
    return levels.clamp(1, 255) / 255


def _compress(planes: Tensor, steps: Tensor) -> Tensor:
    """Round the discrete cosine transform of each 8×8 block."""
    basis = dct_basis(planes)
    blocks = planes.unfold(2, 8, 8).unfold(3, 8, 8)
    coefficients = torch.einsum("ui,...ij,vj->...uv", basis, blocks, basis)
    rounded = (coefficients / steps).round() * steps
    blocks = torch.einsum("ui,...uv,vj->...ij", basis, rounded, basis)
    return blocks.transpose(3, 4).reshape(planes.shape)
