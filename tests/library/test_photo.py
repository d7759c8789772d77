"""Restoring a photograph with one call. The pictures are validation ones."""

import numpy as np
import pytest
import torch
from numpy.testing import assert_allclose
from PIL import Image
from scipy import ndimage, signal

from imagemodels import camera, photo, pretrained
from imagemodels.blind import estimate_kernel
from imagemodels.colour import quantise, to_levels
from imagemodels.data import (
    load_image,
    noise,
    noise_like,
    picture,
    picture_names,
    save_image,
)
from imagemodels.holes import around_holes, smooth_fill
from imagemodels.jpeg import jpeg
from imagemodels.linear import tikhonov_restore
from imagemodels.metrics import colour_psnr
from imagemodels.operators import CroppedBlur
from imagemodels.pnp import pnp_hqs, pnp_restore
from imagemodels.posterior import guided
from imagemodels.resize import enlarge, shrink
from imagemodels.shake import find_shake, random_shake
from imagemodels.tiling import tiled
from imagemodels.tv import tv_restore

WINE = picture("wine", colour=True)
RGB = WINE[:, 140:236, 180:276]
SCRATCH = (torch.arange(96)[:, None] - torch.arange(96)).abs() > 2
CALLS = {
    "denoise": photo.denoise,
    "deblur": lambda y: photo.deblur(y, torch.eye(3)),
    "upscale": lambda y: photo.upscale(y, 3),
    "inpaint": lambda y: photo.inpaint(y, SCRATCH[:17, :23]),
}
each_call = pytest.mark.parametrize("call", CALLS.values(), ids=CALLS)
each_kind = pytest.mark.parametrize("x", [RGB, RGB[1]], ids=["colour", "grey"])


def score(x, truth):
    return colour_psnr(x, truth).item()


def shaken(scene, kernel):
    """Blurred by SciPy, with borders that do not wrap round."""
    k = kernel.numpy().reshape(*[1] * (scene.ndim - 2), *kernel.shape)
    y = torch.tensor(signal.fftconvolve(scene.numpy(), k, "valid")).float()
    return quantise(y + 0.005 * noise_like(y))


def test_a_noisy_file_becomes_a_better_one(tmp_path):
    noisy, better = tmp_path / "night.jpg", tmp_path / "better.png"
    save_image(noisy, camera.photograph(RGB, 0.003, None))
    save_image(better, photo.denoise(load_image(noisy, colour=True)))
    before, after = (load_image(p, colour=True) for p in (noisy, better))
    assert score(after, RGB) > score(before, RGB) + 5


def grain(width, level):
    """Coloured noise that no simulated camera makes."""
    white = np.random.default_rng(0).laplace(size=RGB.shape)
    smooth = ndimage.gaussian_filter(white, (0.7, width, width))
    return torch.tensor(level * smooth / smooth.std()).float()


@pytest.mark.parametrize("width, left", [(0.5, 1 / 2), (1, 2 / 3)])
def test_noise_of_another_kind_is_reduced_too(width, left):
    y = quantise(RGB + grain(width, 0.02))
    once = pretrained.load("denoiser-camera")(y[None])[0]
    assert (once - RGB).square().sum() < left * (y - RGB).square().sum()
    assert score(photo.denoise(y), RGB) > score(once, RGB)


def test_the_wiener_filter_improves_on_the_network(monkeypatch):
    y = quantise(RGB + grain(0.5, 0.02))
    refined = photo.denoise(y)
    monkeypatch.setattr(photo, "empirical_wiener", lambda _, x: x)
    assert score(refined, RGB) > score(photo.denoise(y), RGB) + 0.1


@pytest.mark.parametrize("channels", [1, 3])
def test_extreme_noise_leaves_no_grid(channels):
    torch.manual_seed(0)
    x = photo.denoise(quantise(0.5 + 0.25 * torch.randn(channels, 128, 128)))
    assert max(x.diff(dim=axis).std() for axis in (1, 2)) < 2 / 255


def test_denoising_in_tiles_leaves_no_seam():
    """A long strip is cut at column 640, and its first part is not cut."""
    y = camera.photograph(RGB.repeat(1, 1, 80), 0.003)
    whole = photo.denoise(y[..., :1280])[..., :1000]
    assert_allclose(photo.denoise(y)[..., :1000], whole, atol=1 / 255)


@each_kind
def test_a_clean_photograph_is_hardly_changed(x):
    assert score(photo.denoise(x), x) > 42


@pytest.mark.parametrize(
    "solve",
    [
        lambda y, A, D: tikhonov_restore(y, A, 0.003),
        lambda y, A, D: tv_restore(y, A, 5e-4, steps=100),
        lambda y, A, D: pnp_restore(y, A, D, 2e-5, steps=8),
        lambda y, A, D: pnp_hqs(y, A, D, 1e-5, steps=6),
    ],
    ids=["Tikhonov", "TV", "ADMM", "HQS"],
)
def test_every_solver_works_with_real_borders(solve):
    kernel = random_shake(13)
    A, y = CroppedBlur(kernel), shaken(RGB, kernel)
    x, truth = solve(y[None], A, pretrained.load("denoiser")), A.crop(RGB)
    assert score(A.crop(x[0]), truth) > score(y, truth) + 3


def test_posterior_sampling_works_with_real_borders():
    # With a standard Gaussian prior, the posterior mean is a data step.
    A = CroppedBlur(random_shake(5), steps=200, tolerance=0)
    x = torch.randn(1, 3, 8, 9, dtype=torch.float64)
    y, sigma = A(x), 0.5

    def prior(noisy, level):
        return noisy / (1 + level**2)

    rho = 0.3**2 * (1 + sigma**2) / sigma**2
    expected = A.data_step(prior(x, sigma), y, rho)
    assert_allclose(guided(prior, y, A, 0.3)(x, sigma), expected, atol=0.02)


@each_kind
def test_a_kernel_from_a_file_deblurs(x, tmp_path):
    kernel = random_shake(13, seed=1)
    save_image(tmp_path / "kernel.png", kernel / kernel.max())
    y, truth = shaken(x, kernel), x[..., 6:-6, 6:-6]
    result = photo.deblur(y, load_image(tmp_path / "kernel.png", colour=True))
    assert score(result, truth) > score(y, truth) + 5


@pytest.mark.parametrize("gain", [1e-4, 1e-3])
def test_deblurring_does_not_amplify_a_cameras_noise(gain):
    kernel = random_shake(13)
    y, truth = camera.photograph(shaken(RGB, kernel), gain), RGB[:, 6:-6, 6:-6]
    assert score(photo.deblur(y, kernel), truth) > score(y, truth) + 2


def test_a_photograph_without_noise_is_not_denoised_before_deblurring():
    A = CroppedBlur(random_shake(19).float())
    y = quantise(A(picture("rocket")[None, None, 40:200, 60:220]))
    assert torch.equal(photo._without_camera_noise(y)[0], y)


@each_call
def test_a_grey_image_that_was_loaded_in_colour_stays_grey(call):
    x = RGB[1, :17, :23]
    assert torch.equal(call(x.expand(3, -1, -1)), call(x).expand(3, -1, -1))


def test_an_inverted_mask_is_pointed_out():
    with pytest.warns(UserWarning, match="invert it"):
        photo.inpaint(RGB[0, :24, :24], ~SCRATCH[:24, :24])


def test_a_wrong_kernel_still_gives_an_image():
    board = (torch.arange(48)[:, None] // 5 + torch.arange(48) // 7) % 2.0
    result = photo.deblur(board, torch.ones(9, 9))
    assert 0 <= result.min() < result.max() <= 1


@pytest.mark.parametrize("seed", range(3))
def test_the_kernel_of_a_shake_is_found(seed):
    kernel = random_shake(17, seed)
    found = find_shake(shaken(picture("coins")[20:260, 40:280], kernel))
    assert found.min() >= 0 and abs(found.sum() - 1) < 1e-5
    match = signal.correlate(found, kernel).max()  # over all shifts
    assert match > 0.8 * found.norm() * kernel.norm()


@pytest.mark.parametrize(
    "x",
    [
        *map(picture, picture_names("validation")),
        torch.full((40, 50), 0.5),
        0.5 + 0.1 * noise(64, 64).float(),
    ],
    ids=[*picture_names("validation"), "flat", "noise"],
)
def test_a_photograph_without_shake_is_left_alone(x):
    with pytest.warns(UserWarning, match="no camera shake"):
        assert torch.equal(photo.deblur(x), x)


@each_kind
@pytest.mark.parametrize("factor", [2, 3, 4])
def test_upscaling_beats_bicubic(x, factor):
    y = jpeg(shrink(x, factor).expand(3, -1, -1), 75)[
        0 if x.ndim == 2 else ...
    ]
    assert score(photo.upscale(y, factor), x) > score(enlarge(y, factor), x)


@each_kind
def test_inpainting_keeps_the_known_pixels_and_ignores_the_others(x):
    result = photo.inpaint(torch.where(SCRATCH, x, torch.nan), SCRATCH)
    assert torch.equal(result[..., SCRATCH], x[..., SCRATCH])
    assert score(result, x) > score(smooth_fill(x, SCRATCH), x) + 1


def test_a_mask_from_a_jpeg_file_is_the_same_mask(tmp_path):
    x, mask = RGB[0, :32, :32], SCRATCH[:32, :32]
    save_image(tmp_path / "mask.jpg", mask.float())
    loaded = load_image(tmp_path / "mask.jpg", colour=True)
    assert torch.equal(photo.inpaint(x, loaded), photo.inpaint(x, mask))


def test_only_the_surroundings_of_holes_are_worked_on():
    y, known, areas = torch.rand(1, 3, 900, 700), torch.ones(900, 700) > 0, []
    known[300:306, 350:354] = known[-1, 0] = False

    def restore(part, good):
        areas.append(good.numel())
        return torch.where(good, part, -1)

    assert torch.equal(around_holes(restore, y, known), y.where(known, -1))
    assert sum(areas) < 0.05 * known.numel()


@pytest.mark.parametrize("shape", [(70, 45), (9, 400), (333, 31)])
def test_tiles_give_the_result_of_the_whole(shape):
    def local(x):
        return enlarge(x[:, :1], 2)

    y = torch.rand(1, 2, *shape)
    assert_allclose(tiled(local, y, 4, 2, tile=32), local(y), atol=1e-6)


@each_call
def test_arrays_as_people_have_them_give_the_same_result(call):
    x = RGB[:, :17, :23]
    array, expected = to_levels(x).byte().movedim(0, -1).numpy(), call(x)
    assert 0 <= expected.min() < expected.max() <= 1
    for y in array, array / 255, Image.fromarray(array), x[None], x.half():
        assert_allclose(call(y).squeeze().float(), expected, atol=5e-3)


@each_call
@pytest.mark.parametrize(
    "y, cause",
    [
        (255 * RGB[:, :17, :23], "divide y by 255"),
        (RGB[:2, :17, :23], "one grey image"),
        (torch.full((17, 23), torch.nan), "NaN"),
        (np.ones((17, 23), int), "what value is white"),
    ],
)
def test_wrong_images_are_refused(call, y, cause):
    with pytest.raises(ValueError, match=cause):
        call(y)


@pytest.mark.parametrize(
    "call, cause",
    [
        (lambda: photo.upscale(RGB, 5), "2, 3 or 4"),
        (lambda: photo.upscale(torch.zeros(4000, 4000), 4), "250,000,000"),
        (lambda: photo.inpaint(RGB, SCRATCH[1:]), "same size"),
        (lambda: photo.inpaint(RGB, torch.zeros(96, 96)), "no known pixel"),
        (lambda: photo.deblur(RGB[:, :20]), "32×32"),
        (lambda: estimate_kernel(RGB, 40), "odd"),
    ],
)
def test_wrong_arguments_are_refused(call, cause):
    with pytest.raises(ValueError, match=cause):
        call()
