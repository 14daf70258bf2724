"""A document as a notebook displays it."""

from lxml import html

import wirebook
from support.events import curve, log
from wirebook.api import notebook

MARKUP = "<img src=x onerror=alert(1)> $x$ & co"


def test_a_document_displays_as_its_summary_and_problems_with_its_text_as_text(tmp_path):
    path = tmp_path / "<b>.tfevents"
    path.write_bytes(log(*curve(MARKUP, [3, 2, 1]))[:-3])
    table = html.fromstring(wirebook.open(path)._repr_html_())
    rows = {row[0].text_content(): row[1].text_content() for row in table.iter("tr")}
    assert table.find("caption").text_content() == "<b>.tfevents: TensorBoard log"
    assert (rows["Points"], rows["Tags"]) == ("2", f"scalars: {MARKUP}")
    assert rows["Warning"].startswith("The file is truncated")
    assert {element.tag for element in table.iter()} == {
        "table",
        "caption",
        "b",
        "tr",
        "th",
        "td",
        "code",
    }


def test_an_input_that_takes_too_long_is_shown_without_figures_until_it_is_read(monkeypatch):
    monkeypatch.setattr(notebook, "_PATIENCE_SECONDS", -1)
    document = wirebook.open(log(*curve("loss", range(100))))
    before = document._repr_html_()
    assert "Partly read" in before and "Records" not in before
    assert document.summary["points"] == 100
    assert "Partly read" not in document._repr_html_()
