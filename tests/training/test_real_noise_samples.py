from pathlib import PurePath

import numpy as np
import pytest
import torch
from scipy.ndimage import gaussian_filter

from imagemodels.data import CATALOGUE, save_image
from training import full_size
from training.common import degradations, noise_samples, real_noise
from training.common.noise_samples import SIDE


@pytest.fixture(autouse=True)
def on_the_cpu(monkeypatch):
    monkeypatch.setattr(noise_samples, "DEVICE", torch.device("cpu"))
    torch.manual_seed(0)


class Grey:
    def colour(self, count, size):
        return torch.full((count, 3, size, size), 0.5)


def test_the_fine_detail_is_what_scipys_blur_removes():
    x = torch.rand(2, 3, 64, 80)
    blurred = gaussian_filter(x, (0, 0, 8, 8), mode="mirror", truncate=3)
    np.testing.assert_allclose(
        noise_samples.fine_detail(x), x.numpy() - blurred, atol=1e-5
    )


def test_a_sample_has_the_noise_of_a_wall_without_its_shading(tmp_path):
    noise = 0.02 * torch.randn(3, 200, 260)
    save_image(tmp_path / "wall.png", torch.linspace(0.4, 0.5, 260) + noise)
    (sample,) = noise_samples.load(tmp_path)
    assert (sample - noise[:, :SIDE, :SIDE]).std() < 0.1 * noise.std()


@pytest.mark.parametrize(
    ("crop", "cause"),
    [
        (torch.rand(3, 100, 300), "at least 192"),
        (torch.full((3, SIDE, SIDE), 0.5), "no noise"),
    ],
)
def test_a_useless_sample_is_refused_by_name(tmp_path, crop, cause):
    save_image(tmp_path / "wall.png", crop)
    with pytest.raises(ValueError, match=f"wall.png.*{cause}"):
        noise_samples.load(tmp_path)


def test_only_even_and_noisy_surfaces_are_taken_for_noise():
    wall = 0.5 + 0.01 * torch.randn(3, SIDE, SIDE)
    with_edge = wall + 0.1 * (torch.arange(SIDE) > 90)
    gravel = 0.5 + 0.1 * torch.randn(3, SIDE, SIDE)
    clipped = (wall + 0.495).clamp(0, 1)
    blank = torch.full_like(wall, 0.5)
    photograph = torch.cat([with_edge, gravel, wall, clipped, blank], 2)
    assert torch.equal(full_size.even_surfaces(photograph), wall[None])


def test_scenes_have_half_the_size_and_are_not_empty():
    x = torch.zeros(3, 600, 3600)
    x[:, :300, :1500] = 1
    assert [part.shape for part in full_size.scenes(x)] == [(3, 300, 900)]


def test_real_noise_is_spread_over_all_batches(monkeypatch):
    monkeypatch.setattr(real_noise, "varied_noise", torch.zeros_like)
    monkeypatch.setattr(degradations, "random_file", lambda y, **_: y.clone())
    y, x = real_noise.pairs(Grey(), 300, 32, torch.randn(4, 3, SIDE, SIDE))
    has_noise = (y != x).flatten(1).any(1).float()
    for part in has_noise.chunk(3):
        assert 0.15 < part.mean() < 0.5
    assert (y - x).mean().abs() < 1e-3
    assert (y - x).std((1, 2, 3)).max() < 10 / 255


def test_no_held_out_photograph_gives_scenes_or_noise():
    held_out = ["nature/Storm.jpg", "nature/Wood.jpg"]  # of `transplanted`
    held_out += [
        entry["original"]
        for entry in CATALOGUE.values()
        if entry["split"] != "train"
    ]
    for package in full_size.PACKAGES.values():
        assert package["licence"]
        for pattern in package["scenes"] + package["noise"]:
            assert not any(PurePath(p).match(pattern) for p in held_out)
