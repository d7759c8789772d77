"""The marks of a class, as a workbook for Excel or LibreOffice."""

from pathlib import Path

from xlsxwriter import Workbook

from booktools.marking.folder import Dossier
from booktools.marking.gradebook import Mark
from booktools.marking.lab import ALL_TASKS, Item, out_of
from booktools.marking.senders import without_accents

UNMARKED, STALE = "unmarked", "mark again"


def write_spreadsheet(
    path: Path, items: list[Item], rows: list[tuple[Dossier, dict[str, Mark]]]
) -> None:
    """A student without a notebook has no marks at all."""
    tasks = [item for item in items if item.kind == "task"]
    titles = ["Student", "Number"]
    titles += [f"{item.title} ({item.points:.3g})" for item in items]
    titles += [f"Tasks ({ALL_TASKS})", f"Total ({out_of(items):g})"]
    titles += ["Notebook", "Feedback", "Notes"]
    unfinished = path.with_name(f".{path.name}")
    with Workbook(str(unfinished)) as book:
        book.read_only_recommended()
        sheet = book.add_worksheet("Marks")
        head = {"bold": True, "text_wrap": True, "valign": "top", "bottom": 1}
        sheet.set_row(0, 78, book.add_format(head))
        number = book.add_format({"num_format": "0.00"})
        text = book.add_format({"num_format": "@"})
        waiting = book.add_format({"bg_color": "#FCF5DD", "align": "right"})
        for column, title in enumerate(titles):
            sheet.write_string(0, column, title)
        for row, (dossier, marks) in enumerate(sorted(rows, key=_order), 1):
            scores = [_total([item], marks) for item in items]
            scores += [_total(tasks, marks), _total(items, marks)]
            page = f"feedback/{dossier.id}.html" * bool(marks)
            notes = " ".join(dossier.notes)
            values = [dossier.name, dossier.number, *scores]
            for column, value in enumerate(
                [*values, dossier.file, page, notes]
            ):
                if not isinstance(value, str):
                    sheet.write_number(row, column, value, number)
                elif 2 <= column < len(values):
                    sheet.write_string(row, column, value, waiting)
                elif value:  # this is never taken for a formula or a number
                    sheet.write_string(row, column, value, text)
        last = len(titles) - 1
        sheet.set_column(0, 0, 28)
        sheet.set_column(1, last - 3, 13)
        sheet.set_column(last - 2, last - 1, 36)
        sheet.set_column(last, last, 120)
        sheet.freeze_panes(1, 1)
        sheet.autofilter(0, 0, len(rows), last)
    unfinished.replace(path)


def _total(items: list[Item], marks: dict[str, Mark]) -> float | str:
    """A sum is given only when all of its parts are."""
    parts = [marks.get(item.name, Mark(None)) for item in items]
    if any(part.score is None for part in parts):
        return UNMARKED
    if any(part.stale for part in parts):
        return STALE
    return round(sum(part.score or 0 for part in parts), 6)


def _order(row: tuple[Dossier, object]) -> tuple[str, str]:
    return without_accents(row[0].name), row[0].id
