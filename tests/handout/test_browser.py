import io

import numpy as np
import pytest
from matplotlib.image import imread

from symbolic_nll import Derivation, write_handout


@pytest.fixture
def opened(browser, tmp_path):
    def open_handout(sources, width=900, **options):
        write_handout(sources, tmp_path / "page.html", **options)
        page = browser.new_page(viewport={"width": width, "height": 800}, offline=True)
        page.fetched = []
        page.on("request", lambda request: page.fetched.append(request.url.partition(":")[0]))
        page.goto((tmp_path / "page.html").as_uri())
        page.evaluate("document.fonts.ready.then(() => null)")
        return page

    return open_handout


def test_the_page_needs_nothing_but_itself(opened):
    page = opened(["gaussian", "laplace"])
    assert [scheme for scheme in page.fetched if scheme != "data"] == ["file"]
    assert page.evaluate("[...document.images].filter(i => i.naturalWidth).length") == 4
    assert page.locator("abbr.proved").count() > 10


def test_no_glyph_comes_from_a_font_of_the_machine(opened, catalogue):
    page = opened(**catalogue)
    # Chromium reports fonts for one element at a time, and one copy of each token is enough.
    page.evaluate("""() => {
        const tokens = [...document.querySelectorAll('mi, mo, mn, mtext, abbr')];
        new Map(tokens.map(t => [t.textContent, t])).forEach(t => t.classList.add('probe'));
    }""")
    tools = page.context.new_cdp_session(page)
    tools.send("DOM.enable")
    tools.send("CSS.enable")
    root = tools.send("DOM.getDocument")["root"]["nodeId"]
    probes = tools.send("DOM.querySelectorAll", {"nodeId": root, "selector": ".probe, p, h2"})
    used = [
        font
        for node in probes["nodeIds"]
        for font in tools.send("CSS.getPlatformFontsForNode", {"nodeId": node})["fonts"]
    ]
    assert len(used) > 50
    assert [font["familyName"] for font in used if not font["isCustomFont"]] == []


@pytest.mark.parametrize(
    ("bold", "light"), [(r"\mathbf x", "x"), (r"\boldsymbol\theta", r"\theta")]
)
def test_bold_symbols_are_bold(opened, bold, light):
    page = opened(Derivation("Bold").say(f"${bold}$ and ${light}$"))
    page.add_style_tag(content="math { font-size: 80px; padding: 10px }")
    pictures = [imread(io.BytesIO(symbol.screenshot())) for symbol in page.locator("math").all()]
    heavy, thin = (np.sum(1 - picture[..., 0]) for picture in pictures)
    assert heavy > 1.3 * thin


def test_no_formula_of_the_catalogue_needs_scrolling(opened, catalogue):
    page = opened(**catalogue)
    wide = "all => all.filter(d => d.scrollWidth > d.clientWidth + 1).map(d => d.textContent)"
    assert page.eval_on_selector_all(".display", wide) == []


def test_on_a_phone_only_formulas_scroll(opened):
    page = opened("student_t", width=380)
    assert page.evaluate("document.documentElement.scrollWidth") == 380


def test_a_title_that_looks_like_a_script_is_shown(opened):
    title = "</title><script>document.title = 'ran'</script> & 5%"
    page = opened(Derivation(title).say(title))
    assert page.title() == page.inner_text("h1") == page.inner_text("p") == title
