import numpy as np
import pytest
import torch
from helpers import randn
from hypothesis import given
from hypothesis import strategies as st
from numpy.fft import fft2
from numpy.testing import assert_allclose
from scipy import ndimage
from scipy.spatial.distance import cdist

from imagemodels import textures
from imagemodels.data import picture, stored

sides = st.integers(2, 9)


@given(sides, sides)
def test_the_periodic_component_keeps_the_inner_laplacian(height, width):
    u = randn(height, width)
    p = textures.periodic_component(u)
    expected = ndimage.laplace(u, mode="nearest")
    assert_allclose(ndimage.laplace(p, mode="wrap"), expected, atol=1e-12)
    assert_allclose(p.mean(), u.mean())


def test_no_cross_by_default():
    ramp = torch.linspace(0, 1, 64)[:, None] + 0.01 * torch.randn(64, 64)
    for model in (textures.adsn, textures.rpn):
        clean, crossed = (model(ramp, p).diff(dim=0) for p in (True, False))
        assert clean.std() < crossed.std() / 4


@given(sides, sides)
def test_rpn_keeps_moduli_means_and_colours(height, width):
    u = randn(3, height, width) + 1
    a, b = fft2(u), fft2(textures.rpn(u, periodic=False))
    assert_allclose(a * a[0].conj(), b * b[0].conj(), atol=1e-9)
    assert_allclose(a[:, 0, 0], b[:, 0, 0])


def test_adsn_has_the_exemplars_covariance_between_channels():
    u = randn(3, 4, 5).cumsum(0)
    draws = torch.stack([textures.adsn(u, False) for _ in range(3000)], 1)
    expected = np.cov(u.flatten(1), bias=True)
    assert_allclose(np.cov(draws.flatten(1)), expected, atol=0.08)


@given(sides, sides, st.sampled_from([(), (3,)]))
def test_no_image_of_the_set_is_nearer_than_the_projection(h, w, channels):
    x, u = randn(2, *channels, h, w)
    P = textures.spectrum_projection(x, u)
    assert textures.spectrum_error(P, u) < 1e-12
    for _ in range(10):  # small moves within the set
        nudged = textures.spectrum_projection(P + 0.1 * torch.randn_like(P), u)
        assert (x - P).norm() <= (x - nudged).norm() + 1e-12
    assert_allclose(textures.spectrum_projection(0 * x, u), u, atol=1e-12)


@given(sides, sides)
def test_the_spectrum_error_is_relative(height, width):
    x, u = randn(2, height, width)
    expected = np.linalg.norm(abs(fft2(x)) - abs(fft2(u)))
    found = textures.spectrum_error(x, u)
    assert_allclose(found, expected / np.linalg.norm(fft2(u)))
    assert_allclose(textures.spectrum_error(1.5 * u.roll(2, 0), u), 0.5)


def test_random_filters_are_circular_convolutions():
    features = textures.RandomFilters((3, 5), 4, scales=2, channels=3)
    x = torch.rand(2, 3, 12, 10)
    half = torch.nn.functional.avg_pool2d(x, 2)
    expected = [b(z).relu() for z in (x, half) for b in features.banks]
    for maps, wanted in zip(features(x), expected, strict=True):
        assert_allclose(maps, wanted, atol=1e-6)
    assert features(x.double())[0].dtype == torch.float64
    with pytest.raises(ValueError, match="channels=1"):
        features(x[0, 0])
    with pytest.raises(ValueError, match="odd"):
        textures.RandomFilters([4])


@pytest.mark.parametrize("shape", [(3, 4, 5), (2, 3, 4, 2)])
def test_the_derivatives_of_the_gram_loss_match_finite_differences(shape):
    target = torch.rand(shape, dtype=torch.float64)
    of_layers = textures.gram_loss(torch.rand(4, 4), lambda _: [target])

    def loss(maps):
        return of_layers([maps.mT])  # maps need not be contiguous

    maps = torch.rand_like(target, requires_grad=True)
    assert torch.autograd.gradcheck(loss, maps, check_forward_ad=True)
    assert torch.autograd.gradcheck(lambda m: loss(m + 1j * m.flip(-1)), maps)
    assert torch.autograd.gradgradcheck(loss, maps)
    (slope,) = torch.autograd.grad(loss(maps), maps)
    torch.testing.assert_close(torch.func.grad(loss)(maps), slope)
    half = maps.detach().half().requires_grad_()
    loss(half).backward()
    assert_allclose(half.grad, slope, atol=1e-3)


def test_the_forward_derivative_does_not_overflow_in_half_precision():
    loss = textures.gram_loss(torch.zeros(4, 4), lambda u: [u[None]])
    maps = torch.ones(1, 300, 300, dtype=torch.float16)
    _, slope = torch.func.jvp(lambda m: loss([m]), (maps,), (maps,))
    assert_allclose(slope, 4)  # the derivative of t⁴ at 1


@pytest.mark.parametrize("colour", [False, True])
def test_synthesis_matches_the_statistics(colour):
    u = picture("wine", colour)[..., 200:224, 200:224]
    features = textures.RandomFilters([3], 8, channels=3 if colour else 1)
    loss = textures.gram_loss(u, features)
    plain, ordered = (textures.synthesise(u, features, b, 60) for b in (0, 1))
    assert plain.shape == u.shape and not plain.requires_grad
    assert loss(features(plain)) < 1e-3 * loss(features(torch.rand_like(u)))
    errors = [textures.spectrum_error(x, u) for x in (plain, ordered)]
    assert errors[1] < errors[0] / 3


def test_the_content_weight_holds_style_transfer_back():
    content, style = picture("coins")[:24, :30], picture("grass")[:20, :20]
    features = textures.RandomFilters([3], 8)
    loss = textures.gram_loss(style, features)
    free, held = (
        textures.transfer_style(content, style, features, weight, steps=30)
        for weight in (0.01, 100)
    )
    assert loss(features(free)) < loss(features(held)) / 5
    assert (held - content).norm() < (free - content).norm() / 5


def test_nearest_patches_by_brute_force():
    x, u = randn(3, 5, 6), randn(3, 7, 4, seed=1)

    def patches(image):
        places = np.ndindex(image.shape[1:])
        moved = (image.roll((-i, -j), (1, 2)) for i, j in places)
        return np.array([m[:, :3, :3].flatten().numpy() for m in moved])

    distances, _ = textures.nearest_patches(x, u, size=3, stride=1)
    expected = cdist(patches(x), patches(u)).min(1) / 27**0.5
    assert_allclose(distances.flatten(), expected)


def test_a_shifted_copy_is_caught_and_noise_is_not():
    u = stored("wall")[:40, :50]
    distances, shifts = textures.nearest_patches(u.roll((-7, -30), (0, 1)), u)
    assert shifts[0, 0].tolist() == [7, 30] and distances.max() < 1e-6
    assert textures.shifted_share(shifts) == 1
    _, shifts = textures.nearest_patches(textures.rpn(u), u)
    assert textures.shifted_share(shifts) < 0.1


def test_the_projection_refuses_another_size():
    # Widths of 8 and 9 have half spectra of the same shape.
    with pytest.raises(ValueError, match="shapes"):
        textures.spectrum_projection(randn(6, 8), randn(6, 9))


def test_the_generator_makes_different_samples_of_any_size():
    g = textures.TextureGenerator((4, 4, 4)).double()
    for side in (8, 20):
        first, second = g(2, side)
        assert first.shape == (3, side, side) and first.dtype == torch.float64
        assert (first - second).std() > first.std() / 4
    with pytest.raises(ValueError, match="8, 12"):
        g(1, 10)


@torch.no_grad()
def test_the_generators_samples_tile():
    x = textures.TextureGenerator((8, 8, 8))(300, 16)
    jumps = (x - x.roll(1, -1)).square().mean((0, 1, 2))
    # The grid of the upsampling repeats every four columns.
    assert_allclose(jumps[0], jumps[4::4].mean(), rtol=0.15)
