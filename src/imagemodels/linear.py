"""Linear restoration: the Wiener and Tikhonov filters."""

import torch
from torch import Tensor

from imagemodels.conjugate_gradients import conjugate_gradients
from imagemodels.differences import divergence, gradient
from imagemodels.inputs import ARRAY, IMAGE, OBSERVATION, checked, in_units_of
from imagemodels.operators import (
    Operator,
    fourier_filter,
    laplacian_symbol,
    normal_map,
)
from imagemodels.progress import steps_of


@checked(y=in_units_of("sigma"), transfer=ARRAY, spectrum=ARRAY)
def wiener(
    y: Tensor, transfer: Tensor, spectrum: Tensor, sigma: float
) -> Tensor:
    """The posterior mean under a Gaussian prior with a given power spectrum.

    Args:
        y: Blurred and noisy images ``(..., H, W)``, with their mean removed.
        transfer: The transfer function ``(H, W)`` of the periodic blur. For
            denoising, it is 1 everywhere.
        spectrum: The prior's power spectrum ``(H, W)``, on the scale of
            :func:`periodogram`.
        sigma: The standard deviation of the white noise, such as 0.01. It
            must be positive.
    """
    power = transfer.abs() ** 2 * spectrum
    gain = transfer.conj() * spectrum / (power + sigma**2)
    return fourier_filter(y, gain)


@checked(y=IMAGE, transfer=ARRAY)
def tikhonov(y: Tensor, transfer: Tensor, weight: float) -> Tensor:
    """Minimise ``‖k * x - y‖² + weight ‖∇x‖²`` on a periodic grid.

    Args:
        y: Blurred and noisy images ``(..., H, W)``.
        transfer: The transfer function ``(H, W)`` of the kernel k.
        weight: The strength of the smoothing. For a noise level of 0.01,
            about 0.01.
    """
    power = transfer.abs() ** 2
    d2 = laplacian_symbol(y.shape).to(power)  # 4 sin²(π ξ₁) + 4 sin²(π ξ₂)
    gain = transfer.conj() / (power + weight * d2)
    return fourier_filter(y, gain)


@checked(y=OBSERVATION)
def tikhonov_restore(
    y: Tensor, A: Operator, weight: float, steps: int = 100
) -> Tensor:
    """Minimise ``‖A x - y‖² + weight ‖∇x‖²`` by conjugate gradients.

    This works for any operator. The gradient has Neumann borders.

    Args:
        y: The observation, of shape ``(..., H, W)``.
        A: The forward operator, such as a blur or a mask.
        weight: The strength of the smoothing. For a noise level of 0.01,
            about 0.01. With 0, the result is the least-squares solution of
            smallest norm.
        steps: The largest number of iterations. They stop earlier if the
            problem is solved.
    """
    if weight < 0:
        raise ValueError("the weight must not be negative")

    data_term = normal_map(A)

    def normal_matrix(x: Tensor) -> Tensor:
        return divergence(gradient(x)).mul_(-weight).add_(data_term(x))

    counter = steps_of("Tikhonov", steps)
    return conjugate_gradients(normal_matrix, A.adjoint(y), counter)


@checked(half="widen", x=IMAGE)
def periodogram(x: Tensor) -> Tensor:
    """``|x̂|² / (H W)`` for the image with its mean removed.

    Args:
        x: Images of shape ``(..., H, W)``.
    """
    centred = x - x.mean((-2, -1), keepdim=True)
    return torch.fft.fft2(centred, norm="ortho").abs() ** 2
