"""How far a page's numbers move, so that tolerances can be sized.

Usage: python -m benchmarks.spread [PAGE ...]

Each page is run with other arithmetic and thread counts, then with two
other seeds for PyTorch, and compared with its notebook. A failed assertion
stops it.
"""

import argparse
from pathlib import Path

from booktools.notebooks import export
from booktools.notebooks.kernel import ONE_THREAD, execute
from booktools.notebooks.outputs import decimals, transcript
from booktools.source.pages import choose_pages

AVX2 = {"ATEN_CPU_CAPABILITY": "avx2", "ONEDNN_MAX_CPU_ISA": "AVX2"}
VARIANTS = [
    ("AVX2", {**ONE_THREAD, **AVX2}, 0),
    ("two threads", dict.fromkeys(ONE_THREAD, "2"), 0),
    ("seed 1", ONE_THREAD, 1),
    ("seed 2", ONE_THREAD, 2),
]


def reseeded(code: str, seed: int) -> str:
    return code.replace("manual_seed(0)", f"manual_seed({seed})")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pages", nargs="*", help="all by default")
    for page in choose_pages(Path.cwd(), parser.parse_args().pages):
        recorded = export.code_cells(export.recorded(page))
        for name, variables, seed in VARIANTS:
            cells = export.runnable(page)
            for cell in cells:
                cell.source = reseeded(cell.source, seed)
            run = execute(page, cells, variables=variables)
            print(f"{page.edition}, {name}:", flush=True)
            for old, new in zip(recorded, run, strict=True):
                before, after = (transcript(c.outputs) for c in (old, new))
                if before == after:
                    continue
                pairs = zip(decimals(before), decimals(after), strict=False)
                move = max((abs(a - b) for a, b in pairs), default=0)
                tags = " ".join(old.metadata.get("tags", []))
                print(f"  cell {old.execution_count} [{tags}]: {move:.3g}")


if __name__ == "__main__":
    main()
