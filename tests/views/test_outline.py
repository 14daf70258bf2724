from wirebook_explorer.core.source import Place
from wirebook_explorer.views.outline import Branch, Outline


def branch(label, children=None, **options):
    return Branch(label, "", "", Place("", 0, 0), children=children, **options)


def lines(outline):
    return [" " * row["depth"] + row["label"] for row in outline.rows(0, 1000)]


def test_it_starts_open_but_for_what_is_muted_or_long():
    children = [
        branch("small", lambda: [branch("a")]),
        branch("long", lambda: [branch("b")] * 100),
        branch("muted", lambda: [branch("c")], muted=True),
    ]
    outline = Outline("", branch("root", lambda: children))
    assert lines(outline) == ["root", " small", "  a", " long", " muted"]
    assert (outline.expand(4, True), outline.expand(1, False)) == (6, 5)
    assert lines(outline) == ["root", " small", " long", " muted", "  c"]
    assert [outline.parent(index) for index in range(5)] == [0, 0, 0, 0, 3]


def test_a_cycle_opens_one_level_at_a_time():
    def again():
        return branch("self", lambda: [again()])

    outline = Outline("", again())
    count = outline.describe()["count"]
    assert outline.expand(count - 1, True) == count + 1
