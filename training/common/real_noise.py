"""Pairs that teach a network to recognise the noise of any camera.

A network that sees one simulator learns to recognise that simulator, and it
takes other noise for detail. So the simulated noise is changed further, in
the ways in which cameras and editing programs change it. Some noise has a
random spectrum that imitates no camera, and some comes from real photographs.
"""

import math

import torch
import torch.nn.functional as F
from torch import Tensor

from imagemodels.colour import from_ycbcr, to_ycbcr
from training.common import degradations, noise_samples
from training.common.chance import chance, log_uniform, uniform
from training.common.corpus import Corpus
from training.common.degradations import blur

_GRID = 16  # JPEG's blocks and the Bayer mosaic repeat after so many pixels


def pairs(
    corpus: Corpus, count: int, size: int, samples: Tensor | None = None
) -> tuple[Tensor, Tensor]:
    """Noisy and clean patches ``(count, 3, size, size)``. With ``samples`` of
    real noise, a third of the patches get one of those."""
    x = scenes(corpus, count, size + _GRID)
    if samples is None:
        noise = varied_noise(x)
    else:
        real, simulated = x.tensor_split([count // 3])
        noise = torch.cat([_sampled(samples, real), varied_noise(simulated)])
    # A few patches have no noise: the network must leave those alone.
    y = x + chance(0.95, x) * noise
    order = torch.randperm(count)  # each batch must have every kind of noise
    x, y = x[order], y[order]
    x, y = degradations.sometimes_grey(x, y, share=0.08)
    coarse = degradations.random_file(y[::4], share=1, lowest=60)
    y = degradations.random_file(y, share=0.65, lowest=88)
    y[::4] = coarse
    # Photographs are cropped and turned, which moves both grids.
    both = torch.stack([_moved(pair, size) for pair in torch.cat([y, x], 1)])
    return both[:, :3], both[:, 3:]


def scenes(corpus: Corpus, count: int, size: int) -> Tensor:
    """Clean patches that look like parts of full-size photographs, which are
    often softer, flatter and darker than reduced ones, and often sharpened."""
    zooms = 1, 1, 1.5, 2, 3, 5
    each = math.ceil(count / len(zooms))
    parts = (corpus.colour(each, round(size / zoom)) for zoom in zooms)
    x = torch.cat([F.interpolate(p, size, mode="bicubic") for p in parts])
    x = x[torch.randperm(len(x))[:count]]
    x = blur(x, chance(0.5, x) * log_uniform(0.4, 3, x), radius=7)
    detail = x - blur(x, uniform(0.7, 1.5, x), radius=4)
    x = x + chance(0.3, x) * uniform(0, 1, x) * detail
    x = x.lerp(x.mean((2, 3), True), chance(0.2, x) * uniform(0.5, 1, x))
    x = torch.where(chance(0.25, x), x * uniform(0.25, 1, x), x)
    return x.clamp(0, 1)


def varied_noise(x: Tensor) -> Tensor:
    """Noise for each scene of ``x``, with a mean of zero."""
    of_camera, other = torch.randperm(len(x), device=x.device).tensor_split(2)
    noise = torch.empty_like(x)
    noise[of_camera] = degradations.random_noise(x[of_camera], 0.015)
    noise[other] = _random_spectrum(x[other])
    noise = _with_specks(noise)
    # Most of the noise gets a new level, because a camera's smoothing would
    # make correlated noise always weak. A random spectrum always gets one.
    is_kept = chance(0.4, x).index_fill(0, other, False)
    level = noise.std((1, 2, 3), keepdim=True)
    return noise * torch.where(is_kept, 1, log_uniform(0.005, 0.04, x) / level)


def _random_spectrum(x: Tensor) -> Tensor:
    """Gaussian noise whose luminance and chrominance each have a random
    spectrum, and whose strength depends on the brightness and the place."""
    colours = chance(0.85, x) * log_uniform(0.15, 1.2, x) * _grain(x, 2, 0.03)
    noise = from_ycbcr(torch.cat([_grain(x, 1, 0.08), colours], 1))
    place = chance(0.3, x) * uniform(0, 0.4, x) * _grain(x, 1, 0.02)
    return noise * _by_brightness(x) * place.exp()


def _sampled(samples: Tensor, x: Tensor) -> Tensor:
    noise = noise_samples.drawn_from(samples, x) * _by_brightness(x)
    level = noise.std((1, 2, 3), keepdim=True)
    return noise * log_uniform(0.005, 0.035, x) / level


def _by_brightness(x: Tensor) -> Tensor:
    """The strength of the noise, as a random function of the brightness."""
    brightness = x.mean(1, keepdim=True) - 0.5
    tone = uniform(-2, 1, x) * brightness - uniform(0, 3, x) * brightness**2
    return tone.exp()


def _grain(x: Tensor, planes: int, lowest: float) -> Tensor:
    """Fields of unit variance. Their spectrum falls above a frequency from
    ``lowest`` to 0.6 cycles per pixel, and is rippled at random."""
    rows, columns = x.shape[-2:]
    u = torch.fft.fftfreq(rows, device=x.device)[:, None]
    v = torch.fft.rfftfreq(columns, device=x.device)
    radius = torch.hypot(u * log_uniform(0.7, 1.4, x), v)
    cutoff, order = log_uniform(lowest, 0.6, x), uniform(1.2, 5, x)
    response = (radius > 0) / (1 + (radius / cutoff) ** order)
    octave = (radius + 0.02).log2()
    for _ in range(2):
        angle = uniform(0.5, 3, x) * octave + uniform(0, 2 * math.pi, x)
        response = response * (uniform(-0.5, 0.5, x) * angle.sin()).exp()
    white = torch.fft.rfft2(torch.randn_like(x[:, :planes]))
    field = torch.fft.irfft2(response * white, (rows, columns))
    return field / field.std((1, 2, 3), keepdim=True)


def _with_specks(noise: Tensor) -> Tensor:
    """A filter that preserves edges also preserves the strongest samples of
    the noise. They remain as bright and dark specks."""
    Y, C = to_ycbcr(noise).split([1, 2], 1)
    coarse = blur(Y, uniform(0.7, 1.5, Y), radius=4)
    fine = Y - coarse
    size = fine.abs() / (fine.std((1, 2, 3), keepdim=True) + 1e-8)
    kept = torch.sigmoid(3 * (size - uniform(1, 3, Y)))
    strength = chance(0.35, Y) * uniform(0.4, 1, Y)
    return from_ycbcr(torch.cat([Y - strength * (1 - kept) * fine, C], 1))


def _moved(pair: Tensor, size: int) -> Tensor:
    top, left, turns = torch.randint(_GRID, (3,)).tolist()
    return pair[:, top : top + size, left : left + size].rot90(turns, (1, 2))
