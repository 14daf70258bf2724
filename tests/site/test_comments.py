import re
from textwrap import dedent

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from support.sites import parse
from wirebook.site.reference import comments, inline
from wirebook_explorer.schema.prose import as_text

FULL = "A line that is long enough to have been wrapped, and that ends with the word size"


def rendered(comment):
    return str(comments.render(comment, {"pkg.Name": "#found", "Name": "#near"}.get)).strip()


@pytest.mark.parametrize(
    ("comment", "html"),
    [
        ("A List<Foo> & more.", "A List&lt;Foo&gt; &amp; more."),
        ("See [it][pkg.Name].", 'See <a href="#found">it</a>.'),
        ("See [`a[0]`][pkg.Name].", 'See <a href="#found"><code>a[0]</code></a>.'),
        ("See [Name][].", 'See <a href="#near"><code>Name</code></a>.'),
        ("See [Gone][pkg.Gone].", "See Gone."),
        ("`[it][pkg.Name]`", "<code>[it][pkg.Name]</code>"),
        ("![x](https://a.example/x.png)", '!<a href="https://a.example/x.png">x</a>'),
        ("At https://a.example/b.", 'At <a href="https://a.example/b">https://a.example/b</a>.'),
        (
            "**Required**, _once_ (*at most*).",
            "<strong>Required</strong>, <em>once</em> (<em>at most</em>).",
        ),
        (
            "**Note:** ~~was~~ ***is***",
            "<strong>Note:</strong> <s>was</s> <em><strong>is</strong></em>",
        ),
        (
            "**a *b* `*`** __two words__",
            "<strong>a <em>b</em> <code>*</code></strong> <strong>two words</strong>",
        ),
        ("这是**重要**的", "这是<strong>重要</strong>的"),
        ("*args and the *real* flag", "*args and the <em>real</em> flag"),
        (r"Shown \*with stars\*.", "Shown *with stars*."),
        ("`a`, `b, or `c`", "<code>a</code>, `b, or <code>c</code>"),
        ("[**It**](https://a.example)", '<a href="https://a.example"><strong>It</strong></a>'),
        ("See [it][1].\n\n[1]: https://a.example", 'See <a href="https://a.example">it</a>.'),
        (f"{FULL}\n> limit.", f"{FULL} &gt; limit."),
        (f"{FULL}\n- 1.", f"{FULL} - 1."),
        (f"{FULL}\n2. Then more.", f"{FULL} 2. Then more."),
        ("[Two\nWords](https://a.example)", '<a href="https://a.example">Two Words</a>'),
        ("[a, b) low\n[b, c) high", "[a, b) low<br>\n[b, c) high"),
        ("0 = off\n1 = on", "0 = off<br>\n1 = on"),
        ("red means stop\ngreen means go", "red means stop<br>\ngreen means go"),
        (f"a: {FULL}\nb: {FULL}", f"a: {FULL}<br>\nb: {FULL}"),
    ],
)
def test_one_paragraph(comment, html):
    assert rendered(comment) == f"<p>{html}</p>"


@pytest.mark.parametrize(
    "comment",
    [
        r"Matches ^\d+\.\d+$, \[a\], C:\*.txt and \\host\share\_x.",
        "Of the form shelves/*/books/*, **/*.proto, a*b*c, *.a or b.*, 2**10 or 2**20.",
        'Either "*x" or "x*"; snake_case_name, 2 * 3 * 4, __main__ and __init__.',
        "[BETA]: unstable",
        "[RFC]: https://a.example/unused",
        "cells[row][Name], [row][column], [a-z][a-z0-9.-] and [4][]int",
        "[docs](/somewhere/else), calls[i](x) and [x](javascript:alert(1))",
        "Spelt &amp; or &#42;, sent to <someone@example.com> as <a:b>.",
        "The `old' style of `quoting'.",
        "Must be\n> 0 and at most size\n- 1.",
        "> 0 means on.\n\n>= 5 means loud.",
        "* means all.",
        "A pattern.\n* means all.",
        "> MAX is refused.",
        "+ adds\n- subtracts",
        "# of retries.\n\nAt most three.",
        "Title\n~~~~~\nText.",
        "```json {}\nunclosed",
        "a | b\n--|--\n1 | 2 | 3",
    ],
)
def test_plain_prose_keeps_every_character(comment):
    assert parse(rendered(comment)).text == " ".join(comment.split())
    assert " ".join(comment.split()).startswith(comments.summary(comment, {}.get))


@pytest.mark.parametrize(
    ("lead_in", "example"),
    [
        ("For example:\n", '  {\n    "rows": [1, 2]\n  }'),
        ("For example\n", "  run --fast\n  run --slow"),
        ("For example:\n", "order {\n  id: 1\n}"),
        ("For example:\n\n", " # Raw bytes\n config:\n   value: *a*"),
        ("For example:\n\n", "    - name: a\n      labels:\n      - key: b"),
        ("For example:\n", "<pre>a:\n- b: 1\n  c: 2\n</pre>"),
        ("", "0x1   table size\n0x20  window\n0x3   streams"),
    ],
)
def test_an_example_keeps_its_lines_and_indentation(lead_in, example):
    root = parse(rendered(f"{lead_in}{example}\n\nAfterwards."))
    assert root.one("pre").raw_text == dedent(example)
    assert root.children[-1].text == "Afterwards."


def test_indented_sentences_are_still_prose():
    root = parse(rendered(f"Note:\n  {FULL}\n  of **all**.\n\n{FULL}\n  of all."))
    assert [paragraph.raw_text for paragraph in root.all("p")] == [
        "Note:",
        *[f"{FULL} of all."] * 2,
    ]


def test_items_keep_their_numbers():
    def numbers(comment):
        return [item.attributes.get("value") for item in parse(rendered(comment)).all("li")]

    assert numbers("0. off\n2. on\n7. loud") == ["0", "2", "7"]
    assert numbers("1. first\n1. second") == [None, None]


def test_quotes_rules_fences_and_tables_render():
    comment = "It says:\n> Never.\n\n---\n\n```proto\nint32 a = 1;\n```\n| a |\n|---|\n| `b` |"
    root = parse(rendered(comment))
    assert [child.tag for child in root.children] == ["p", "blockquote", "hr", "pre", "div"]
    assert (root.one("pre").one("span", "kt").text, root.one("td").one("code").text) == (
        "int32",
        "b",
    )


def test_as_text_only_wrapped_lines_are_joined():
    comment = f"{FULL}\n- 1, as in:\n  a {{\n    b: 1\n  }}\n\n1. `x`\n   - y\n2. z"
    assert as_text(comment) == (f"{FULL} - 1, as in:\n  a {{\n    b: 1\n  }}\n1. `x`\n  - y\n2. z")


def test_as_text_only_links_lose_their_brackets():
    prose = "m[i][j], [a-z][0-9.], f[0](x), `[a][b.c]`"
    assert as_text(f"[A][p.A], [B][], [C](https://a.example), {prose}") == f"A, B, C, {prose}"


def test_paragraphs_lists_and_code_survive():
    root = parse(rendered("One of:\n- a\n  - b\n\nFor example:\n\n    x = <y>\n\n# Notes\nEnd."))
    assert [child.tag for child in root.children] == ["p", "ul", "p", "pre", "p", "p"]
    assert root.one("pre").text == "x = <y>"
    assert len(root.all("ul")) == 2


def test_a_summary_is_the_first_sentence_as_text():
    comment = "Holds a [Name][pkg.Name], e.g. `A<B>`. More follows.\n\nAnd more."
    assert comments.summary(comment, {}.get) == "Holds a Name, e.g. A<B>."
    assert comments.summary("Modes:\n1. Fast\n2. *Slow*", {}.get) == "Modes: 1. Fast 2. Slow"


PIECES = [
    *"ab _`*#>-+=1.)\n\t<>&[]()!:\"'~|\\",
    "  ",
    "\n\n",
    "`a_`",
    "http://x",
    "<script>",
    "][",
    "pkg.Name",
]
COMMENTS = st.lists(st.sampled_from(PIECES), max_size=14).map("".join)


@settings(max_examples=600, derandomize=True, deadline=None)
@given(COMMENTS)
def test_the_shortcut_for_plain_comments_agrees_with_the_parser(comment):
    text = " ".join(comment.split())
    shortcut, parsed = parse(comments.phrase(text)), parse(inline.html_of(text, {}.get, {}))
    assert (shortcut.text, shortcut.children) == (parsed.text, parsed.children)


@settings(max_examples=600, derandomize=True, deadline=None)
@given(COMMENTS)
def test_no_word_is_ever_lost(comment):
    words = re.findall("a|b|script", comment.replace("pkg.Name", ""))
    assert re.findall("a|b|script", parse(rendered(comment)).text.replace("pkg.Name", "")) == words


@settings(max_examples=300, derandomize=True, deadline=None)
@given(COMMENTS)
def test_a_comment_makes_only_harmless_elements(comment):
    text_level = {"p", "a", "code", "em", "strong", "s", "br", "span"}
    blocks = {"pre", "ul", "ol", "li", "blockquote", "hr", "div", "table", "thead", "tr", "th"}
    for element in parse(rendered(comment)).all():
        assert element.tag in text_level | blocks
        assert element.attributes.get("href", "#").startswith(("#", "http://"))
