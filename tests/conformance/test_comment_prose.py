"""The comments of googleapis-common-protos lose nothing but the marks of deliberate Markdown."""

import re

import pytest

import wirebook.schema
from support import protos
from support.sites import parse
from wirebook.schema.sync.plan import explainable
from wirebook.site.reference import comments
from wirebook_explorer.schema.prose import as_text

# What the groups of these match may vanish: code marks, emphasis, links, bullets and headings.
DELIBERATE = [
    r"(`+)[^`]+(\1)",
    r"(?<!\S)(\*\*?|_)\w[^*_]*(\1)(?![\w/])",
    r"(\[)[^\[\]]+(\]\(https?:\S+?\)|\]\[[\w.]*\])",
    r"(?m)^ *([-*]|\d[.)]|#+) ",
]


@pytest.fixture(scope="module")
def meanings():
    definitions = explainable(wirebook.schema.load(protos.googleapis()))
    return {one.full_name: one.doc for one in definitions if one.doc}


def says_the_same(comment, shown):
    """Whether `shown` is the comment in order, apart from white space and deliberate marks."""
    optional = {
        index
        for pattern in DELIBERATE
        for found in re.finditer(pattern, comment)
        for group in range(1, found.re.groups + 1)
        for index in range(*found.span(group))
    }
    shown, reached = "".join(shown.split()), {0}
    for index, character in enumerate(comment):
        if not character.isspace():
            matched = {at + 1 for at in reached if shown.startswith(character, at)}
            reached = matched | reached if index in optional else matched
    return len(shown) in reached


def test_on_a_page(meanings):
    assert len(meanings) > 800
    pages = {name: parse(comments.render(doc, {}.get)).text for name, doc in meanings.items()}
    assert [name for name, doc in meanings.items() if not says_the_same(doc, pages[name])] == []


def test_as_text(meanings):
    texts = {name: as_text(doc) for name, doc in meanings.items()}
    assert [name for name, doc in meanings.items() if not says_the_same(doc, texts[name])] == []
