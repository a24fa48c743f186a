import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from rcc.apps.notes.formats.document import Marks, NoteLine, TextSpan, merged
from rcc.apps.notes.formats.from_html import read_html
from rcc.apps.notes.formats.from_markdown import read_markdown
from rcc.apps.notes.formats.to_html import write_html
from rcc.apps.notes.formats.to_markdown import write_markdown

PIECES = [*"\\*_`~[]()<>#-+|:.!&=\"' a1é", "&amp;", "<b>", "1. ", "- ", "](u)", "<a@b.c>", "```", "---"]
texts = st.lists(st.sampled_from(PIECES), min_size=1, max_size=8).map("".join).map(str.strip).filter(bool)
marks = st.builds(
    Marks,
    link=st.sampled_from(["", "https://e.com/a_(b)"]),
    bold=st.booleans(),
    italic=st.booleans(),
    underline=st.just(False),
    code=st.just(False),
    size=st.just(0),
)


def through_notes(markdown):
    return write_markdown(read_html(write_html(read_markdown(markdown))))


@settings(max_examples=500)
@example(["`", "`"])
@example(["a|", "---"])
@given(st.lists(texts, min_size=1, max_size=3))
def test_text_read_from_a_note_can_be_written_to_another(lines):
    markdown = write_markdown(NoteLine((TextSpan(text),)) for text in lines)
    assert read_html(write_html(read_markdown(markdown))) == [NoteLine((TextSpan(text),)) for text in lines]


@settings(max_examples=200)
@given(st.lists(st.builds(TextSpan, texts, marks), min_size=1, max_size=4))
def test_html_carries_any_text_and_marks(spans):
    line = NoteLine(merged(spans))
    assert read_html(write_html([line])) == [line]


@pytest.mark.parametrize(
    "markdown",
    [
        "snake_case, 2 * 3, a_b_c and [brackets]",
        "one\ntwo\n\n\nthree",
        "---\n===",
        "[label]: https://example.com",
        "[**bold** link](https://example.com/é?a=1&b=2)",
        "`` a`b `` and `<b>\\*`, mid-line",
        "1. a\n    - b\n2. c",
        "- a\n    more of a\n- b",
        "# a\n## b\n### c",
    ],
)
def test_markdown_survives(markdown):
    assert through_notes(markdown) == markdown
    assert through_notes("\ufeff" + markdown.replace("\n", "\r\n") + "\r\n") == markdown


@pytest.mark.parametrize(
    ("markdown", "lines"),
    [
        ("2027. A good year", ["2027. A good year"]),
        ("1. a\n5. b\n9. c", ["a", "5. b", "9. c"]),
        ("1. a\n1. b", ["a", "b"]),
        ("1. a\n   ```\n   x\n   ```\n2. b", ["a", "    x", "2. b"]),
        ("> said\n> - this", ["> said", "> • this"]),
        ("[x](javascript:alert(1))", ["[x](javascript:alert(1))"]),
        ("![](https://example.com/a.png)", ["https://example.com/a.png"]),
    ],
)
def test_what_notes_has_no_tag_for_is_kept_as_text(markdown, lines):
    assert [block.text for block in read_html(write_html(read_markdown(markdown)))] == lines


@pytest.mark.parametrize(
    ("html", "markdown"),
    [
        ("<ul>\n<li>a</li>\n<ul>\n<li>b</li>\n</ul>\n<li>c<br></li>\n</ul>", "- a\n    - b\n- c"),
        ("<ol><li>a<ul><li>b</li></ul></li><li>c</li></ol>", "1. a\n    - b\n2. c"),
        ('<div><b><span style="font-size: 18px">Part</span></b><br></div>', "## Part"),
        ("<div>&quothello&quot &amp &ltb&gt</div>", '"hello" & <b>'),
        ('<div><img src="data:image/png;base64,AAAA"><br></div>', "[attachment]"),
        ("<div>a<br><br>b</div>", "a\n\nb"),
        ("<div>a<b>(b)</b>c</div>", "a<b>(b)</b>c"),
        ("<div><b>unclosed</div></i><div>next", "**unclosed**\nnext"),
    ],
)
def test_html_as_notes_gives_it(html, markdown):
    assert write_markdown(read_html(html)) == markdown
