"""Self-checks for lab 1."""

from typing import Any

import numpy as np
import torch
from scipy import optimize
from torch.fft import fft2

from imagemodels.operators import Blur, fourier_filter
from imagemodels.selfcheck.compare import draws, expect, require
from imagemodels.selfcheck.verdict import selfcheck
from imagemodels.tv import tv_denoise
from imagemodels.wavelets import (
    inverse_wavelet_transform,
    wavelet_denoise,
    wavelet_transform,
)


@selfcheck
def coloured_wiener(f: Any) -> None:
    y, A = draws(4, 5), Blur(fft2(draws(4, 5)))
    signal, noise = (fft2(draws(4, 5)).abs() ** 2 + 1 for _ in range(2))
    impulses = torch.eye(20).double().view(20, 4, 5)
    B, C, N = (
        fourier_filter(impulses, k).flatten(1).T
        for k in (A.transfer, signal, noise)
    )
    weights = torch.linalg.solve(B @ C @ B.T + N, y.flatten())
    slips = {"lacks a complex conjugate": (C @ B @ weights).view(4, 5)}
    expect(
        f(y, A.transfer, signal, noise),
        (C @ B.T @ weights).view(4, 5),
        slips=slips,
    )


@selfcheck
def anisotropic_tv(f: Any) -> None:
    y, impulses = draws(4, 5), torch.eye(20).double().view(20, 4, 5)
    K = torch.cat([impulses.diff(dim=axis).flatten(1) for axis in (1, 2)], 1)
    dual = optimize.lsq_linear(K.numpy(), y.flatten().numpy(), (-0.4, 0.4))
    slips = {"is that of isotropic TV": tv_denoise(y, 0.4, 1000)}
    expect(
        f(y.clone(), 0.4, 1000),
        -dual.fun.reshape(4, 5),
        tolerance=0.01,
        slips=slips,
    )


@selfcheck
def garrote(f: Any) -> None:
    w, wanted = torch.zeros(2, 32, 32).double()
    places = ([0, 1, 3, 5], [0, 30, 3, 9])
    w[places] = torch.tensor([0.5, 2, -4, 0.9]).double()
    wanted[places] = torch.tensor([0.5, 1.5, -3.75, 0]).double()
    found = wavelet_transform(f(inverse_wavelet_transform(w), 1.0))
    require(
        found.isfinite().all(), "the result is NaN; some coefficients are 0"
    )
    require(abs(found[0, 0] - 0.5) < 1e-6, "the approximation was changed")
    soft = wavelet_transform(wavelet_denoise(inverse_wavelet_transform(w), 1))
    expect(
        found,
        wanted,
        "the transform of the result",
        slips={"is soft thresholding": soft},
    )


@selfcheck
def sure(f: Any) -> None:
    y = 0.2 * draws(200, 200)
    residual = (0.4 * y).square().mean()
    found = f(lambda y: 0.6 * y, y, 0.2)
    slips = {
        "lacks the divergence": residual - 0.04,
        "lacks the constant": residual + 0.048,
    }
    expect(found, (0.6 * y).square().mean(), "the estimate", 0.1, slips)


@selfcheck
def noise_level(f: Any) -> None:
    x = torch.zeros(201, 300).double()
    x[np.tril_indices(201)], x[::40, ::30] = 1, 5
    expect(
        f(x + 0.05 * draws(201, 300)),
        0.05,
        "the level, on a picture with edges and specks,",
        0.06,
    )
