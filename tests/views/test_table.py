from wirebook_explorer.core.jobs import finish
from wirebook_explorer.views.table import Cell, Column, Row, Table

TABLE = Table.of(
    "Sizes",
    [Column("Name"), Column("Size")],
    [
        Row(["dense/kernel", Cell("2 kB", order=2000)]),
        Row(["Dense/bias", Cell("900 bytes", order=900)]),
        Row(["conv/kernel", Cell("1 MB", order=10**6)]),
    ],
)


def order(**request):
    return [row["index"] for row in finish(TABLE.rows(0, 10, **request))["rows"]]


def test_search_needs_every_word_in_any_case():
    assert order(query="DENSE") == [0, 1]
    assert order(query="kernel dense") == [0]


def test_sorting_goes_by_the_number_behind_the_text():
    assert order(sort=1) == [1, 0, 2]
    assert order(sort=0) == [2, 1, 0]
    assert order(query="kernel", sort=1, descending=True) == [2, 0]


def test_large_integers_sort_exactly():
    cells = [2**63 - 1, str(2**63 - 3), Cell(str(2**63 - 2)), "0.5"]
    table = Table.of("", [Column("Id")], [Row([cell]) for cell in cells])
    assert [row["index"] for row in finish(table.rows(0, 9, sort=0))["rows"]] == [3, 1, 2, 0]
