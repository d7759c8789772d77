"""Train the denoiser of camera noise: python -m training.denoiser_camera"""

import argparse
from functools import partial
from pathlib import Path

import numpy as np
from torch import Tensor

from imagemodels.camera import photograph
from imagemodels.pretrained import CameraDenoiser
from training.common import further, loop, noise_samples, real_noise
from training.common.corpus import validation_pictures
from training.common.scores import mean_psnr

PATCH = 160


def options(parser: argparse.ArgumentParser) -> None:
    further.options(parser)
    parser.add_argument(
        "--noise",
        type=Path,
        help="a folder of crops of real photographs that show even surfaces",
    )


def main() -> None:
    args = loop.options(
        "denoiser-camera", 14_000, about=__doc__, batch=8, more=options
    )
    samples = noise_samples.load(args.noise) if args.noise else None
    model, corpus = CameraDenoiser(), further.corpus(args)

    examples = partial(real_noise.pairs, corpus, size=PATCH, samples=samples)
    batches = loop.batches(examples, args.batch)

    def loss(_: np.random.Generator) -> Tensor:
        y, x = next(batches)
        with loop.mixed_precision():
            estimate = model.colour(y)
        return loop.log_error(estimate, x, floor=3e-5)

    def denoised(gain: float, x: Tensor) -> Tensor:
        return model.colour(photograph(x, gain))

    def validate() -> str:
        held_out = validation_pictures(colour=True)
        weak, strong = (
            mean_psnr(partial(denoised, gain), held_out)
            for gain in (3e-4, 3e-3)
        )
        return (
            f"validation {weak:.2f} / {strong:.2f} dB at gain 0.0003 / 0.003, "
            f"and {mean_psnr(model.colour, held_out):.2f} dB with no noise"
        )

    further.train(model, loss, validate, args)


if __name__ == "__main__":
    main()
