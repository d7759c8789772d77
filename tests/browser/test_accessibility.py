"""axe-core finds nothing serious in the book's own content."""

from pathlib import Path

import pytest

from booktools.pages import all_pages

ROOT = Path(__file__).parents[2]
AXE = ROOT / ".venv/node_modules/axe-core/axe.min.js"
RUN = """async () => {
  document.querySelectorAll('.toggle-hidden').forEach(
    e => e.classList.remove('toggle-hidden'));
  const found = await axe.run(
    {include: 'article', exclude: 'mjx-container *'},
    {resultTypes: ['violations']});
  return found.violations
    .filter(v => ['serious', 'critical'].includes(v.impact))
    .map(v => `${v.id}: ${v.nodes[0].html} ${v.nodes[0].failureSummary}`);
}"""
CASES = [(page.name, "light") for page in all_pages(ROOT)]
CASES += [(name, "dark") for name in ("index", "exercises/07-perception")]
CASES += [("chapters/07-perception", "dark")]


@pytest.mark.skipif(not AXE.exists(), reason="`make axe` installs axe-core")
@pytest.mark.parametrize("name, scheme", CASES)
def test_axe(visit, name, scheme):
    page = visit(f"{name}.html", color_scheme=scheme, reduced_motion="reduce")
    page.add_script_tag(path=AXE)
    assert page.evaluate(RUN) == []
