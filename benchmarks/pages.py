"""Each page's time on one thread, and its peak memory, against its budget.

Usage: python -m benchmarks.pages [PAGE ...]   (Linux and macOS)
"""

import argparse
import inspect
import sys
import time
from collections import Counter
from datetime import datetime
from pathlib import Path

from nbformat import NotebookNode
from nbformat.v4 import new_code_cell

from benchmarks import memory
from booktools.notebooks import export
from booktools.notebooks.kernel import execute
from booktools.source.pages import Page, choose_pages

BUDGETS = {  # seconds of one thread: for one page, and for all together
    "chapters": (90, 540),
    "exercises": (60, 180),
    "labs": (150, 720),
    "projects": (45, 90),
}
CELL_SECONDS, MEGABYTES = 45, 1000
# These chapters train the most.
LONGER = dict.fromkeys(["end-to-end", "adversarial", "diffusion"], 150)
PEAK = f"{inspect.getsource(memory)}\nprint(peak_megabytes())"


def seconds_of(cell: NotebookNode) -> float:
    begun, ended = (
        datetime.fromisoformat(cell.metadata.execution[f"iopub.status.{s}"])
        for s in ("busy", "idle")
    )
    return (ended - begun).total_seconds()


def measure(page: Page) -> tuple[float, float, float]:
    """Seconds in all, seconds of the slowest cell, and megabytes."""
    cells = export.runnable(page)
    start = time.perf_counter()
    run = execute(page, [*cells, new_code_cell(PEAK)])
    seconds, slowest = time.perf_counter() - start, max(map(seconds_of, run))
    return seconds, slowest, float(run[-1].outputs[0].text)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pages", nargs="*", help="all by default")
    pages = choose_pages(Path.cwd(), parser.parse_args().pages)
    totals: Counter[str] = Counter()
    over = False
    print("| Page | Seconds | Slowest cell | Peak MB | In budget |")
    print("|---|---|---|---|---|")
    for page in pages:
        if page != page.editions()[-1]:
            continue  # the budgets are for solved pages
        part = page.folder or "chapters"
        seconds, slowest, peak = measure(page)
        topic = page.name.partition("-")[2] if part == "chapters" else ""
        fits = (
            seconds <= LONGER.get(topic, BUDGETS[part][0])
            and (slowest <= CELL_SECONDS or part != "chapters")
            and peak <= MEGABYTES
        )
        totals[part] += round(seconds)
        over = over or not fits
        print(
            f"| {page.name} | {seconds:.0f} | {slowest:.0f} | {peak:.0f} "
            f"| {'yes' if fits else 'NO'} |",
            flush=True,
        )
    for part, total in totals.items():
        print(f"All {part}: {total} s of {BUDGETS[part][1]}")
    sys.exit(over or any(t > BUDGETS[p][1] for p, t in totals.items()))


if __name__ == "__main__":
    main()
