"""The folders of test images that the benchmarks take."""

import argparse
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from imagemodels.data import image_files


def folder_parser(about: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=about)
    parser.add_argument("folder", type=_files, help="of clean images")
    return parser


def add_noise(x: Tensor, sigma: float, seed: int) -> Tensor:
    z = np.random.default_rng(seed).standard_normal(x.shape)
    return x + sigma * torch.tensor(z, dtype=x.dtype)


def _files(folder: str) -> list[Path]:
    try:
        return image_files(folder)
    except FileNotFoundError as error:
        raise argparse.ArgumentTypeError(error) from None
