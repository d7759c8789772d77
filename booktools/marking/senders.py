"""Tell from the names of files which student handed in each one."""

import hashlib
import re
import unicodedata
from collections import Counter, defaultdict
from dataclasses import dataclass, field, replace

from booktools.marking.archives import Entry

# "Ana Ruiz_1234_assignsubmission_file" is a folder, or starts a file's name.
_MOODLE = re.compile(r"(.*?)_(\d+)_assignsubmission_[a-z]+_?(.*)")
# "ruizana_LATE_1234_56789_name.ipynb", with the numbers of student and file.
_CANVAS = re.compile(
    r"(?:(?P<name>[^\WA-Z]+?)_)??(?P<late>LATE_)?(?:anon_(?P<anonymous>\w{5})"
    r"|(?P<student>[1-9]\d*))_"
    r"(?:(?P<upload>[1-9]\d{2,})_(?P<file>.+)|(?P<typed>(?:text|link)\.html))"
)
# Latin letters that Unicode does not split into a plain letter and an accent.
_PLAIN_LETTERS = str.maketrans("łøđðħı", "loddhi") | str.maketrans(
    {"æ": "ae", "œ": "oe", "þ": "th"}
)


def without_accents(name: str) -> str:
    """The name in lower case, and with its Latin letters made plain."""
    parts = unicodedata.normalize("NFKD", name).casefold()
    letters = (c for c in parts if not unicodedata.combining(c))
    return "".join(letters).translate(_PLAIN_LETTERS)


@dataclass(frozen=True)
class Student:
    name: str
    number: str = ""  # in Moodle or Canvas

    @property
    def id(self) -> str:
        """A name that is safe for a folder and in a web address."""
        plain = re.sub(r"[^ -~]", "", without_accents(self.name))
        words = re.findall(r"[a-z0-9]+", plain)
        unique = hashlib.sha256(self.name.encode()).hexdigest()[:6]
        return f"{'-'.join(words)[:40] or 'student'}-{self.number or unique}"


@dataclass
class Delivery:
    """What one student handed in. The parts of each entry are its own."""

    entries: list[Entry] = field(default_factory=list)
    late: bool = False


def is_notebook(name: str) -> bool:
    """Browsers sometimes add `.json` or `.txt` to the name."""
    return bool(re.search(r"(?i)\.ipynb(\.json|\.txt)?$", name))


def deliveries(entries: list[Entry], lab: str) -> dict[Student, Delivery]:
    """Other than those of Moodle and Canvas, each folder or zip is one
    student's, and so is each loose file, with any others of its name."""
    entries = _unwrapped(entries, lab)
    canvas = [_canvas(entry) for entry in entries]
    # Canvas numbers each upload, so "lab_1_2027_ana" and its kin are not its.
    names = {(m["upload"], m.string) for m in canvas if m and m["upload"]}
    uploads = Counter(upload for upload, _ in names)
    found = defaultdict[Student, Delivery](Delivery)
    for entry, match in zip(entries, canvas, strict=True):
        first, *rest = entry.parts
        if moodle := _moodle(entry):
            student, rest = moodle
        elif match and uploads[match["upload"]] < 2:
            number = match["student"] or match["anonymous"]
            student = Student(match["name"] or "Anonymous", number)
            rest = list(entry.parts[entry.parts.index(match.string) + 1 :])
            rest.insert(0, match["file"] or match["typed"])
            found[student].late |= bool(match["late"])
        else:
            loose = not rest or first.lower().endswith(".zip")
            ending = r"(?i)(\.ipynb)?\.\w{1,5}$"
            student = Student(re.sub(ending, "", first) if loose else first)
        parts = tuple(rest or [first])
        found[student].entries.append(replace(entry, parts=parts))
    return dict(found)


def _moodle(entry: Entry) -> tuple[Student, list[str]] | None:
    for position, part in enumerate(entry.parts):
        if found := _MOODLE.fullmatch(part):
            rest = [found[3], *entry.parts[position + 1 :]]
            return Student(found[1], found[2]), [*filter(None, rest)]
    return None


def _canvas(entry: Entry) -> re.Match[str] | None:
    return next(filter(None, map(_CANVAS.fullmatch, entry.parts[:2])), None)


def _unwrapped(entries: list[Entry], lab: str) -> list[Entry]:
    """Without a folder that holds the whole class. It is one student's if it
    has only one notebook, or only notebooks with the name of the lab."""
    while len({e.parts[0] for e in entries}) == 1:
        if any(len(e.parts) < 2 for e in entries) or _is_named(entries[0]):
            break
        owners = {e.parts[1] for e in entries if is_notebook(e.parts[-1])}
        if len(owners) < 2 or all(name.startswith(lab) for name in owners):
            break
        entries = [replace(e, parts=e.parts[1:]) for e in entries]
    return entries


def _is_named(entry: Entry) -> bool:
    return any(kind.fullmatch(entry.parts[0]) for kind in (_MOODLE, _CANVAS))
