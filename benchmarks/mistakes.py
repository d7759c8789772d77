"""Plant mistakes in a copy of the library, and see which chapter objects.

Usage: python -m benchmarks.mistakes [FILE ...]

Each mistake is planted alone. The chapter that should catch it is run first,
then the others, until an assertion fails or a recorded number moves. If
files of the library are named, as in `linear`, only their mistakes are tried.
"""

import argparse
import os
import shutil
import sys
import tempfile
import tomllib
from pathlib import Path
from typing import Any, NamedTuple

from nbformat import NotebookNode

from booktools.errors import BookError
from booktools.notebooks import export
from booktools.notebooks.kernel import execute
from booktools.notebooks.outputs import agrees, raised
from booktools.source.pages import Page, choose_pages, tags


class Mistake(NamedTuple):
    what: str
    chapter: int
    file: str
    right: str
    wrong: str


_TABLE = Path(__file__).with_suffix(".toml").read_text("utf8")
MISTAKES = [Mistake(**row) for row in tomllib.loads(_TABLE)["mistake"]]


def objection(page: Page) -> str | None:
    """The first thing that goes wrong when the page is run."""
    # A notebook's copies of library functions would hide the mistake.
    recorded = [
        cell
        for cell in export.code_cells(export.recorded(page))
        if export.LIBRARY_TAG not in tags(cell)
    ]

    def judge(cell: NotebookNode, cell_index: int, **_: Any) -> None:
        old = recorded[cell_index]
        error = raised(cell.outputs)
        if error or not agrees(old, cell.outputs):
            fault = error.ename if error else "a number moved"
            raise BookError(f"cell {old.execution_count} | {fault}")

    try:
        execute(page, export.code_cells(page.cells()), on_cell_executed=judge)
    except BookError as error:
        return str(error)
    return None


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", help="all by default")
    known = {mistake.file for mistake in MISTAKES}
    files = set(parser.parse_args().files or known)
    if not files <= known:
        parser.error(f"choose files from {', '.join(sorted(known))}")
    chapters, missed = choose_pages(Path.cwd(), ["chapters/"]), 0
    print("| Mistake | Caught by | Where | How |\n|---|---|---|---|")
    chosen = [m for m in MISTAKES if m.file in files]
    for mistake in chosen:
        with tempfile.TemporaryDirectory() as folder:
            library = Path(folder, "imagemodels")
            shutil.copytree(Path("src", "imagemodels"), library)
            file = library / f"{mistake.file}.py"
            text = file.read_text("utf8")
            file.write_text(text.replace(mistake.right, mistake.wrong), "utf8")
            os.environ["PYTHONPATH"] = folder
            pages = sorted(chapters, key=lambda p: p.number != mistake.chapter)
            found = (f"{p.name} | {o}" for p in pages if (o := objection(p)))
            verdict = next(found, None)
        missed += verdict is None
        print(f"| {mistake.what} | {verdict or 'NO PAGE | |'} |", flush=True)
    print(f"{len(chosen) - missed} of {len(chosen)} caught")
    sys.exit(missed > 0)


if __name__ == "__main__":
    main()
