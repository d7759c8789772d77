"""What must hold of every page, on a telephone's screen."""

import re
from functools import cache
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pytest
from bs4 import BeautifulSoup

from booktools.pages import all_pages

ROOT = Path(__file__).parents[2]
SITE = ROOT / "_build/html"
NAMES = [f"{page.name}.html" for page in all_pages(ROOT)]
PHONE = {"viewport": {"width": 390, "height": 800}}
UNFOLD = """() => {
  document.querySelectorAll('details').forEach(d => d.open = true);
  document.querySelectorAll('.toggle-hidden').forEach(
    e => e.classList.remove('toggle-hidden'));
}"""
PROSE = """() => {
  const copy = document.querySelector('article').cloneNode(true);
  copy.querySelectorAll('pre, code, mjx-container, script').forEach(
    e => e.remove());
  return copy.textContent;
}"""


@pytest.mark.parametrize("name", NAMES)
def test_page(visit, name):
    page = visit(name, **PHONE)
    page.evaluate(UNFOLD)
    assert page.locator("mjx-merror, mjx-mtext[style*=red]").count() == 0
    assert re.findall(r"\\[a-zA-Z(\[]+|\$|:::", page.evaluate(PROSE)) == []
    broken = "images => images.filter(i => !i.naturalWidth).map(i => i.src)"
    assert page.eval_on_selector_all("img", broken) == []
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
    assert page.faults == []
    assert sum(page.weights) < 4e6


@cache
def parsed(path):
    soup = BeautifulSoup(path.read_text("utf8"), "html.parser")
    links = [urlsplit(a["href"]) for a in soup.select("a[href]")]
    return links, {"", *(tag["id"] for tag in soup.select("[id]"))}


@pytest.mark.parametrize("name", NAMES)
def test_links(browser, name):
    broken = []
    for link in parsed(SITE / name)[0]:
        if link.scheme:
            continue
        target = (SITE / name).parent / unquote(link.path or Path(name).name)
        if not target.is_file() or (
            link.fragment and link.fragment not in parsed(target.resolve())[1]
        ):
            broken.append(link.geturl())
    assert broken == []
