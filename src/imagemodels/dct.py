"""The discrete cosine transform (DCT) of 8×8 blocks, and a filter that works
on its coefficients."""

import torch
import torch.nn.functional as F
from torch import Tensor

from imagemodels.borders import mirror
from imagemodels.inputs import PLANES, checked


def dct_basis(like: Tensor) -> Tensor:
    """The orthogonal 8×8 matrix whose rows are the cosines of the DCT.

    Args:
        like: An image. The matrix has its dtype and its device.
    """
    n = torch.arange(8, device=like.device, dtype=like.dtype)
    return F.normalize(torch.cos(torch.pi * n[:, None] * (n + 0.5) / 8), dim=1)


@checked(y=PLANES, estimate=PLANES)
def empirical_wiener(y: Tensor, estimate: Tensor, weight: float = 2) -> Tensor:
    """Denoise ``y`` again, with the spectra that a first estimate gives.

    In each block, a DCT coefficient of ``y`` is multiplied by
    ``X² / (X² + weight · N)``. Here ``X`` is the same coefficient of the
    estimate. The noise power ``N`` is the mean square of that coefficient of
    ``y - estimate``, over all the blocks of the plane. Where the 13×13 nearest
    blocks hold more noise than the average block, ``N`` is raised in
    proportion. Otherwise a clipped area, which has no noise, would make ``N``
    too small beside it.

    Each block keeps the mean of the estimate. A block starts at every second
    row and column, so each pixel of the result is the mean of 16 values.

    Args:
        y: Noisy images ``(..., H, W)``. Each plane is filtered separately.
        estimate: The result of another denoiser, with the shape of ``y``.
        weight: A positive factor on the noise power, with no unit. It is
            typically 2, because a denoiser removes only part of the noise.
    """
    if y.shape != estimate.shape:
        raise ValueError(
            f"y has shape {tuple(y.shape)}, but the estimate has shape "
            f"{tuple(estimate.shape)}; they must be the same"
        )
    if not weight > 0:
        raise ValueError(f"the weight must be positive, not {weight}")
    height, width = y.shape[-2:]
    removed = y - estimate
    # On 2×2 groups of pixels, the 64 cosines are 4×4 filters with no stride.
    # In this form, and in this order in memory, a CPU is much faster.
    basis = dct_basis(removed)
    filters = F.pixel_unshuffle(torch.kron(basis, basis).view(64, 1, 8, 8), 2)

    def transform(x: Tensor) -> Tensor:
        x = mirror(x, 6, 6 + height % 2, 6, 6 + width % 2)
        groups = F.pixel_unshuffle(x.reshape(-1, 1, *x.shape[-2:]), 2)
        return F.conv2d(groups.to(memory_format=torch.channels_last), filters)

    X, R = transform(estimate.to(removed)), transform(removed)
    signal, power = X.square(), R.square()
    tiny = torch.finfo(X.dtype).tiny  # for a plane with no signal or noise
    noise = weight * power.mean((2, 3), keepdim=True) + tiny
    local = total = power.mean(1, keepdim=True)
    for window, pad in ((13, 1), (6, 0)), ((1, 13), (0, 6)):
        local = F.avg_pool2d(local, window, 1, pad, count_include_pad=False)
    excess = local / (total.mean((2, 3), keepdim=True) + tiny)
    gain = signal / torch.addcmul(signal, noise, excess.clamp(min=1))
    change = torch.lerp(-X, R, gain)  # gain · (X + R) - X
    change[:, 0] = 0
    change = F.pixel_shuffle(F.conv_transpose2d(change, filters), 2) / 16
    return estimate + change[..., 6:, 6:][..., :height, :width].view(y.shape)
