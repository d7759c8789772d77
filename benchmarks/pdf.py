"""How full the pages of the PDF are, and what LaTeX could not fit or find:
python -m benchmarks.pdf [FILE]. Run `make pdf` first. It needs poppler."""

import argparse
import re
import subprocess
from itertools import groupby
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from PIL import Image

DPI = 24  # the margins are one inch wide


def largest_gap(picture: Path) -> float:
    """The highest blank band, as a share of the height of the text."""
    rows = np.asarray(Image.open(picture))[DPI:-DPI].min(1) == 255
    runs = [len(list(run)) for blank, run in groupby(rows) if blank]
    return max(runs, default=0) / len(rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pdf", nargs="?", default="_build/latex/book.pdf")
    pdf = Path(parser.parse_args().pdf)
    with TemporaryDirectory() as folder:
        draw = ["pdftoppm", "-gray", "-r", str(DPI), str(pdf), f"{folder}/p"]
        subprocess.run(draw, check=True)
        gaps = [largest_gap(path) for path in sorted(Path(folder).iterdir())]
    places = subprocess.check_output(["pdfinfo", "-dests", pdf], text=True)
    starts = re.findall(r'(?m)^ *(\d+) .*"chapter\*?\.', places)
    ends = {1, len(gaps), *(int(page) - 1 for page in starts)}
    inner = [page for page in range(1, len(gaps) + 1) if page not in ends]
    empty = [page for page in inner if gaps[page - 1] > 1 / 3]
    print(f"{len(gaps)} pages, of which {len(inner)} do not end a chapter")
    print(f"{len(empty)} of those are more than a third empty: {empty}")
    log = pdf.with_suffix(".log").read_text("utf8", errors="replace")
    for fault in ("Overfull", "Missing character", "undefined"):
        print(f"{fault}: {log.count(fault)}")


if __name__ == "__main__":
    main()
