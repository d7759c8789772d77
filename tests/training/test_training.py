import io
from argparse import Namespace

import numpy as np
import pytest
import torch
from PIL import Image

from imagemodels import gan
from imagemodels.data import CATALOGUE, picture_names, save_image
from imagemodels.learning import perceptron
from imagemodels.networks import UNet
from training import more_photographs
from training.common import (
    adversarial,
    corpus,
    degradations,
    further,
    loop,
    real_noise,
)
from training.common.muon import Muon


def run(out, stop_after=None, **more):
    torch.manual_seed(0)
    model, calls = UNet((4, 16)), []
    batches = loop.batches(lambda n: (torch.rand(n, 1, 8, 8),), 2)

    def loss(rng):
        if len(calls) == stop_after:
            raise KeyboardInterrupt
        calls.append(1)
        x = next(batches)[0] * rng.random()
        return model(x.to(loop.DEVICE)).square().mean()

    loop.train(model, loss, str, Namespace(steps=12, seed=0, out=out, **more))
    return len(calls), model


def test_an_interrupted_run_resumes_to_the_same_weights(tmp_path, monkeypatch):
    monkeypatch.setattr(loop, "CHECKPOINT_EVERY", 5)
    monkeypatch.setattr(loop, "BATCHES_AT_ONCE", 5)
    monkeypatch.setattr(loop, "DEVICE", torch.device("cpu"))
    _, whole = run(tmp_path / "whole")
    with pytest.raises(KeyboardInterrupt):
        run(tmp_path / "broken", stop_after=7)
    steps, resumed = run(tmp_path / "broken")
    assert steps == 7  # from the checkpoint at step 5
    torch.manual_seed(0)
    start = UNet((4, 16))
    for name, p in whole.named_parameters():
        assert torch.equal(p, resumed.get_parameter(name))
        assert not torch.equal(p, start.get_parameter(name))
    assert {path.name for path in tmp_path.iterdir()} == {"whole", "broken"}


def test_a_run_with_other_options_does_not_resume(tmp_path, monkeypatch):
    monkeypatch.setattr(loop, "CHECKPOINT_EVERY", 5)
    with pytest.raises(KeyboardInterrupt):
        run(tmp_path / "weights", stop_after=7, batch=2)
    assert run(tmp_path / "weights", batch=4)[0] == 12


def test_the_corpus_holds_training_pictures_only(monkeypatch):
    opened = []

    def spy(name, **options):
        opened.append(name)
        return torch.rand(3, 30, 40)

    monkeypatch.setattr(corpus, "picture", spy)
    monkeypatch.setattr(corpus, "SMALLEST", 32)
    source = corpus.Corpus(0.5, leaves=1, extra=False)
    assert opened == picture_names("train")
    for channels, patches in (
        (1, source.grey(40, 32)),
        (3, source.colour(40, 32)),
    ):
        assert patches.shape == (40, channels, 32, 32)
        assert -1e-6 <= patches.min() < patches.max() <= 1 + 1e-6


def test_more_photographs_join_the_corpus(tmp_path, monkeypatch):
    monkeypatch.setattr(corpus, "picture_names", lambda split: [])
    save_image(tmp_path / "even.png", torch.full((3, 300, 300), 0.2))
    images = corpus.photographs(extra=False, more=tmp_path)
    assert len(images) == 8 and all((x == 51).all() for x in images)


def test_images_are_cut_whole_from_an_archive():
    pixels = np.random.default_rng(0).integers(256, size=(2, 9, 7, 3))
    archive = b"qres"
    for x in pixels:
        file = io.BytesIO()
        Image.fromarray(x.astype("uint8")).save(file, "WEBP", lossless=True)
        archive += file.getvalue() + b"RIFF and other bytes"
    assert np.array_equal([*more_photographs.webp_images(archive)], pixels)


def test_further_training_starts_from_the_saved_weights(tmp_path):
    _, trained = run(tmp_path / "first")
    model, x = UNet((4, 16)), torch.rand(2, 1, 8, 8, device=loop.DEVICE)
    args = Namespace(steps=1, seed=0, out=tmp_path / "second", rate=0)
    args.start = tmp_path / "first"
    further.train(model, lambda _: model(x).mean(), str, args)
    for name, p in trained.named_parameters():
        assert torch.equal(p.half().float(), model.get_parameter(name))


class Discs:
    """A corpus whose patches have one sharp edge."""

    def colour(self, count, size):
        t = torch.linspace(-1, 1, size)
        disc = torch.hypot(t[:, None] - 0.3, t) < 0.5
        return (0.3 + 0.4 * disc).expand(count, 3, -1, -1)


def test_noisy_and_clean_patches_are_aligned_and_differ_by_varied_noise():
    y, x = real_noise.pairs(Discs(), 60, 32)
    assert y.shape == x.shape == (60, 3, 32, 32)
    assert (y - x).mean().abs() < 1e-3
    levels = (y - x).std((1, 2, 3))
    assert levels.quantile(0.9) > 4 * levels.quantile(0.1)
    for axis in (2, 3):
        moved = (y.roll(2, axis) - x).std((1, 2, 3))
        # A shift shows only where the edge is stronger than the noise.
        shows = (x.roll(2, axis) - x).std((1, 2, 3)) > levels
        assert shows.sum() > 30 and (moved > levels)[shows].all()


def test_the_blocks_of_jpeg_lie_anywhere_in_a_patch(monkeypatch):
    def with_grid(y, **settings):
        return (
            (torch.arange(y.shape[-1]) % 8 == 0).float().expand_as(y).clone()
        )

    monkeypatch.setattr(degradations, "random_file", with_grid)
    y, _ = real_noise.pairs(Discs(), 200, 16)
    for axis in (1, 2):
        lines = y[:, 0].amin(axis)
        assert set(lines[lines.any(1)].argmax(1).tolist()) == set(range(8))


def test_the_extra_photographs_are_credited_and_not_held_out():
    assert {p.stem for p in corpus.PHOTOGRAPHS.glob("*.jpg")} == {
        *corpus.EXTRA
    }
    originals = {entry["original"] for entry in CATALOGUE.values()}
    for entry in corpus.EXTRA.values():
        assert entry["author"] and entry["licence"]
        assert entry["original"] not in originals


@pytest.mark.parametrize("shape", [(16, 20, 3, 3), (96, 16, 2, 2)])
def test_muon_takes_pytorchs_steps(shape):
    start = torch.randn(2, *shape)
    ours, theirs = list(start.clone()), list(start.flatten(2).clone())
    optimisers = Muon(ours), torch.optim.Muon(theirs, 0.01, 0.02, 0.9)
    for _ in range(3):
        for weight, matrix in zip(ours, theirs, strict=True):
            weight.grad = torch.randn(shape)
            matrix.grad = weight.grad.flatten(1).clone()
        for optimiser in optimisers:
            optimiser.step()
    ours, theirs = torch.stack(ours), torch.stack(theirs).view_as(start)
    assert (ours - theirs).norm() < 0.03 * (ours - start).norm()  # bfloat16


def test_degradations_keep_the_brightness_and_the_position():
    ramp = torch.linspace(0.3, 0.7, 64).expand(60, 3, 64, 64)
    noise = degradations.random_noise(ramp, strongest=0.003)
    levels = noise.std((1, 2, 3))
    assert noise.mean().abs() < 1e-3 and levels.max() > 4 * levels.min()
    small = degradations.random_downsampling(ramp)
    centres = torch.nn.functional.avg_pool2d(ramp, 4)
    torch.testing.assert_close(small[..., 3:-3], centres[..., 3:-3])


def test_an_adversarial_run_resumes_too(tmp_path, monkeypatch):
    monkeypatch.setattr(loop, "CHECKPOINT_EVERY", 5)
    monkeypatch.setattr(loop, "DEVICE", torch.device("cpu"))

    def duel(out, turns):
        torch.manual_seed(0)
        G, D, left = perceptron(2, 4, 2), perceptron(2, 4, 1), iter(turns)

        def play(rng):
            next(left)
            fake = G(torch.randn(8, 2))
            loss = gan.discriminator_loss(D, torch.randn(8, 2), fake)
            return loss, lambda: gan.generator_loss(D, fake)

        args = Namespace(steps=12, seed=0, out=out)
        adversarial.train(G, D, play, str, args, (0.01, 0.01))
        return out.read_bytes()

    with pytest.raises(StopIteration):
        duel(tmp_path / "broken", range(7))
    assert duel(tmp_path / "broken", range(7)) == duel(
        tmp_path / "whole", range(12)
    )
