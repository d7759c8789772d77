"""Downloads as Moodle, Canvas and people make them."""

import subprocess
import unicodedata
import zipfile

import pytest

from benchmarks.submissions import zipped
from booktools.errors import BookError
from booktools.marking import archives
from booktools.marking.archives import Entry, entries
from booktools.marking.folder import Folder, keep_out_of_git
from booktools.marking.senders import Delivery, Student, deliveries

LAB = "01-classical"


def senders(*paths):
    found = deliveries([Entry(tuple(p.split("/"))) for p in paths], LAB)
    return {
        (student.name, student.number): [e.parts[-1] for e in each.entries]
        for student, each in found.items()
    }


@pytest.mark.parametrize(
    "path, name, number",
    [
        ("Ana Ruiz_12_assignsubmission_file/a.ipynb", "Ana Ruiz", "12"),
        ("Ana Ruiz_12_assignsubmission_file_/a.ipynb", "Ana Ruiz", "12"),
        ("Ana Ruiz_12_assignsubmission_file_a.ipynb", "Ana Ruiz", "12"),
        ("x/Ana_12_assignsubmission_file/w.zip/a.ipynb", "Ana", "12"),
        ("ruizana_12_3456_a.ipynb", "ruizana", "12"),
        ("müllerzoë_LATE_12_3456_a.ipynb", "müllerzoë", "12"),
        ("submissions/ruizana_12_3456_a.ipynb", "ruizana", "12"),
        ("ruizana_12_3456_work.zip/a.ipynb", "ruizana", "12"),
        ("LATE_anon_x7Kp2_3456_a.ipynb", "Anonymous", "x7Kp2"),
        ("Ana Ruiz/a.ipynb", "Ana Ruiz", ""),
        ("Ana R. Ruiz/labs/a.ipynb", "Ana R. Ruiz", ""),
        ("007.zip/a.ipynb", "007", ""),
    ],
)
def test_the_name_of_a_file_tells_the_student(path, name, number):
    assert senders(path) == {(name, number): ["a.ipynb"]}


def test_students_are_neither_merged_nor_split():
    assert senders("lee_1_100_lab_1_2027_a.ipynb", "lee_2_101_b.ipynb") == {
        ("lee", "1"): ["lab_1_2027_a.ipynb"],
        ("lee", "2"): ["b.ipynb"],
    }
    assert len(senders("lab_1_2027_ana.ipynb", "lab_1_2027_bo.ipynb")) == 2
    assert len(senders(f"{LAB}.ipynb", f"{LAB} (1).ipynb")) == 2
    assert len(senders(f"Ana/{LAB}.ipynb", f"Ana/{LAB} (1).ipynb")) == 1
    assert senders("all/ana.ipynb", "all/ana.jpg", "all/bo.ipynb.json") == {
        ("ana", ""): ["ana.ipynb", "ana.jpg"],
        ("bo", ""): ["bo.ipynb.json"],
    }
    names = "李明", "王芳", "José", "Jose", "../..", "JOSE"
    ids = {Student(name).id for name in names}
    assert len(ids) == len(names)
    assert all(i.replace("-", "").isalnum() and i.isascii() for i in ids)


@pytest.mark.parametrize(
    "name, plain",
    [
        ("Łukasz Żółw", "lukasz-zolw"),
        ("Søren Æbelø", "soren-aebelo"),
        ("Đặng Yıldız", "dang-yildiz"),
        ("Þór Weiß", "thor-weiss"),
    ],
)
def test_no_latin_letter_is_lost_from_the_name_of_a_file(name, plain):
    assert Student(name, "7").id == f"{plain}-7"


def listed(tmp_path, content):
    (tmp_path / "all.zip").write_bytes(content)
    (scratch := tmp_path / "scratch").mkdir()
    found = entries(tmp_path / "all.zip", scratch)
    return {
        "/".join(e.parts): e.fault or e.content.read_bytes() for e in found
    }


@pytest.mark.parametrize(
    "stored",
    [
        "José".encode("cp437"),
        "José".encode(),
        unicodedata.normalize("NFD", "José").encode(),
    ],
)
def test_accents_survive_a_zip_that_names_no_encoding(tmp_path, stored):
    room = b"#" * len(stored)
    content = zipped({f"{room.decode()}/a.ipynb": b"1"}).replace(room, stored)
    assert listed(tmp_path, content) == {"José/a.ipynb": b"1"}


def test_a_zip_is_unpacked_safely(tmp_path, monkeypatch):
    monkeypatch.setattr(archives, "LARGEST", 10**5)
    many = zipped({f"{n}": b"" for n in range(501)})
    found = listed(
        tmp_path,
        zipped(
            {
                "../../ana/a.ipynb": b"1",
                f"/bo/{'../' * 9}b.ipynb": b"2",
                "cy\\c.ipynb": b"3",
                "di/work.zip": zipped({"d.ipynb": b"4", ".venv/x": b""}),
                "__MACOSX/ana/._a.ipynb": b"",
                "ana/.ipynb_checkpoints/a-checkpoint.ipynb": b"",
                "ed/big.ipynb": bytes(10**6),
                "flo/broken.zip": b"PK",
                "gus/many.zip": many,
            }
        ),
    )
    assert "larger" in found.pop("ed/big.ipynb")
    assert "damaged" in found.pop("flo/broken.zip")
    assert "more than 500 files" in found.pop("gus/many.zip")
    assert found == {
        "ana/a.ipynb": b"1",
        "bo/b.ipynb": b"2",
        "cy/c.ipynb": b"3",
        "di/work.zip/d.ipynb": b"4",
    }
    assert {p.name for p in tmp_path.iterdir()} == {"all.zip", "scratch"}


def test_a_damaged_download_is_refused(tmp_path):
    with pytest.raises(BookError, match="all.zip: it is not a zip"):
        listed(tmp_path, zipped({"a.ipynb": b"1"})[:30])
    assert not zipfile.is_zipfile(tmp_path / "all.zip")


def test_a_link_to_another_file_is_not_followed(tmp_path):
    (tmp_path / "solved.ipynb").write_text("secret")
    (tmp_path / "class").mkdir()
    try:
        (tmp_path / "class/ana.ipynb").symlink_to(tmp_path / "solved.ipynb")
    except OSError:
        pytest.skip("this account cannot make links")
    (entry,) = entries(tmp_path / "class", tmp_path)
    assert entry.content is None and "link" in entry.fault


def test_an_old_download_does_not_undo_a_resubmission(tmp_path):
    folder = Folder(tmp_path, LAB)
    for text in ("first", "second", "first"):
        (path := tmp_path / "a").write_text(text)
        folder.receive(Student("Ana"), Delivery([Entry(("a.ipynb",), path)]))
    (dossier,) = folder.dossiers()
    files = [folder.files(dossier, n)[0] for n in range(len(dossier.versions))]
    assert [path.read_text() for path in files] == ["first", "second"]


def test_git_sees_neither_the_submissions_nor_the_marks(tmp_path):
    def git(*arguments):
        return subprocess.check_output(["git", *arguments], cwd=tmp_path)

    def touch(name):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()

    git("init", "--quiet")
    for name in ("labs/own.md", "week [1]/é.ipynb", "#1 *.zip", "labs/a.zip"):
        touch(name)
    git("add", "labs/own.md")
    for source in ("week [1]", "#1 *.zip", "labs"):
        keep_out_of_git(tmp_path, tmp_path / source)
    folder = Folder(tmp_path, LAB)
    folder.create()
    assert folder.seed() == folder.seed() > 1
    touch("week [1]/late.ipynb")
    touch("labs/new.md")
    assert git("ls-files", "-o", "--exclude-standard") == b"labs/new.md\n"
