"""What must hold of every page, on a telephone's screen."""

import json
import re
from functools import cache
from os.path import getsize
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pytest
from bs4 import BeautifulSoup

from booktools.source.pages import released_pages

ROOT = Path(__file__).parents[2]
SITE = ROOT / "_build/html"
AXE = ROOT / ".venv/node_modules/axe-core/axe.min.js"
NAMES = [f"{page.name}.html" for page in released_pages(ROOT)]
PHONE = {"viewport": {"width": 390, "height": 800}}
LOAD_PICTURES = """() => Promise.allSettled([...document.images].map(i => {
  i.loading = 'eager';
  return i.decode();
}))"""
PROSE = """() => {
  const copy = document.querySelector('article').cloneNode(true);
  copy.querySelectorAll('pre, code, mjx-container, script').forEach(
    e => e.remove());
  return copy.textContent;
}"""

# axe would walk through the many thousands of elements inside the formulas.
AXE_RUN = """async () => {
  document.querySelectorAll('mjx-container').forEach(m => m.textContent = 'x');
  // Text that is still fading in has less than its final contrast.
  await Promise.allSettled(document.getAnimations().map(a => a.finished));
  const found = await axe.run('article', {resultTypes: ['violations']});
  return found.violations
    .filter(v => ['serious', 'critical'].includes(v.impact))
    .map(v => `${v.id}: ${v.nodes[0].html} ${v.nodes[0].failureSummary}`);
}"""
DARK = ["index", "chapters/07-perception", "exercises/07-perception"]


def check_formulas(page):
    """On two phones and two desktops, with every box unfolded."""
    symbols = page.evaluate("layout.symbols()")
    for width in (390, 1280, 1024, 360):
        page.set_viewport_size({"width": width, "height": 800})
        found = page.evaluate("layout.formulas()")
        assert found["faults"] == [], width
        if width > 1000:
            assert found["scrolling"] == [], width
            assert page.evaluate("layout.symbols()") == symbols
    assert page.evaluate("document.documentElement.scrollWidth") <= 360


@pytest.mark.parametrize(
    "name, scheme",
    [(name, "light") for name in NAMES]
    + [(f"{n}.html", "dark") for n in DARK if f"{n}.html" in NAMES],
)
def test_page(visit, name, scheme):
    page = visit(name, color_scheme=scheme, **PHONE)
    assert sum(page.weights) < 4e6
    page.evaluate("layout.unfold()")
    page.evaluate(LOAD_PICTURES)
    assert page.locator("mjx-merror, mjx-mtext[style*=red]").count() == 0
    assert re.findall(r"\\[a-zA-Z(\[]+|:::", page.evaluate(PROSE)) == []
    broken = "images => images.filter(i => !i.naturalWidth).map(i => i.src)"
    assert page.eval_on_selector_all("img", broken) == []
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
    if scheme == "light" and page.locator("article mjx-math").count():
        check_formulas(page)
    assert page.faults == []

    if not AXE.exists():
        pytest.skip(
            "all but accessibility passed; `make axe` installs axe-core"
        )
    page.add_script_tag(path=AXE)
    assert page.evaluate(AXE_RUN) == []


def test_pictures_load_on_approach_and_keep_their_places(visit):
    page = visit("chapters/01-classical.html", **PHONE)
    height = "document.querySelector('article').offsetHeight"
    waiting = "[...document.images].filter(i => !i.complete).length"
    before = page.evaluate(height)
    assert page.evaluate(waiting) > 5
    page.evaluate(LOAD_PICTURES)
    assert page.evaluate(height) == pytest.approx(before, abs=20)


def test_no_figure_is_compressed_with_loss():
    figures = list(SITE.glob("_images/*.webp"))
    assert {path.read_bytes()[12:16] for path in figures} == {b"VP8L"}
    frames = list(SITE.glob("_images/frame-*"))  # the front page has a wipe
    assert {path.read_bytes()[1:4] for path in frames} == {b"PNG"}


def test_no_figure_of_a_notebook_is_compressed_with_loss():
    kinds = {
        kind
        for path in SITE.glob("notebooks/**/*.ipynb")
        for cell in json.loads(path.read_bytes())["cells"]
        for output in cell.get("outputs", [])
        for kind in output.get("data", {})
        if kind.startswith("image/")
    }
    assert kinds == {"image/png"}


@pytest.mark.parametrize("anchor", ["figure", "div.math[id]"])
def test_an_anchor_lands_just_under_the_header(visit, anchor):
    name = "chapters/05-autoencoders.html"
    if name not in NAMES:
        pytest.skip(f"no page {name}")
    soup = BeautifulSoup((SITE / name).read_text("utf8"), "html.parser")
    targets = soup.select(f"article {anchor}")
    page = visit(f"{name}#{targets[len(targets) // 2]['id']}", **PHONE)
    page.evaluate("layout.settle()")
    header = page.locator(".bd-header-article").bounding_box()
    top = page.locator(":target").bounding_box()["y"]
    assert 0 <= top - header["y"] - header["height"] < 50
    assert sum(page.weights) < 4e6


@pytest.mark.parametrize("disk", [True, False], ids=["disk", "server"])
def test_the_download_button_saves_the_notebook(browser, address, disk):
    notebook = min(SITE.glob("notebooks/*/*.ipynb"), key=getsize, default=None)
    if notebook is None:
        pytest.skip("no notebook is released")
    name = f"{notebook.parent.name}/{notebook.stem}"
    with browser.new_context() as context:
        page, requests = context.new_page(), []
        page.route("**/tex-chtml.js", lambda route: route.fulfill(body=""))
        page.on("request", lambda request: requests.append(request.url))
        page.goto(f"{SITE.as_uri() + '/' if disk else address}{name}.html")
        assert not [url for url in requests if "ipynb" in url]
        for _ in range(2):
            with page.expect_download() as saved:
                page.locator(".btn-download-notebook-button").click()
            assert saved.value.suggested_filename == notebook.name
            assert saved.value.path().read_bytes() == notebook.read_bytes()
        assert context.pages == [page]


@cache
def parsed(path):
    soup = BeautifulSoup(path.read_text("utf8"), "html.parser")
    links = [urlsplit(a["href"]) for a in soup.select("a[href]")]
    return links, {"", *(tag["id"] for tag in soup.select("[id]"))}


@pytest.mark.parametrize("name", NAMES)
def test_links(name):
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


def test_wide_code_and_tables_show_that_they_scroll(visit):
    row = "<td><p>A sentence of a few words.</p></td>" * 9
    article = (
        '<div class="pst-scrollable-table-container">'
        f'<table class="table"><tr>{row}</tr></table></div>'
        f'<div class="highlight"><pre>{"x = 1; " * 20}</pre></div>'
    )
    page = visit("index.html", maths=False, article=article, **PHONE)
    page.evaluate("layout.settle()")
    shade = "box => getComputedStyle(box).boxShadow"
    for box in page.locator("article > div:first-child, article pre").all():
        at_start = box.evaluate(shade)
        box.evaluate(
            "box => { box.scrollLeft = 1e4; return layout.settle(); }"
        )
        assert "inset" in at_start and box.evaluate(shade) != at_start
        assert box.evaluate("box => box.tabIndex") == 0
    assert page.locator("article td").first.bounding_box()["width"] > 150
