"""The `safety` rows of the shared cases, each run as its row says."""

import json

import pytest

from support import cases
from support.command_line import run
from support.leaks import files_holding

pytestmark = cases.needs_cases

# For a comparison: the worst impact. For a build: the meaning of the only field, as HTML.
IMPACTS = {
    **dict.fromkeys(
        ("retyped-wkt", "diff-field-to-extension", "diff-extension-retired"), "json-breaking"
    ),
    **dict.fromkeys(
        ("diff-to-closed-enum", "diff-utf8-checked", "diff-unreserved", "diff-vendor"),
        "wire-breaking",
    ),
    **dict.fromkeys(
        ("diff-extension-reuses", "diff-closed-value-removed", "diff-required-enum"),
        "wire-breaking",
    ),
}
MEANINGS = {
    "comment-stars.proto": "<p>Of the form shelves/*/books/*.</p>",
    "comment-layout.proto": '<code>{\n  "rows": [1, 2]\n}</code></pre>',
    "comment-block.proto": "<p><strong>Required</strong> on every note.</p>",
    "comment-exclude.proto": "<p>The body.</p>",
    "comment-internal.proto": "<p>The body.</p>",
    "comment-brackets.proto": "<p>[BETA]: unstable</p>",
    "comment-backslash.proto": r"<p>Matches ^\d+\.\d+$ exactly.</p>",
}


@pytest.fixture
def commands(monkeypatch):
    monkeypatch.chdir(cases.CASES)
    return cases.commands("safety")


def test_every_row_is_covered(commands):
    assert set(commands) == {*IMPACTS, *MEANINGS}


@pytest.mark.parametrize("case", IMPACTS)
def test_a_comparison(commands, case):
    result = run(*commands[case], "--json")
    worst = json.loads(result.stdout)["changes"][0]["impact"]
    assert (worst, result.exit_code) == (IMPACTS[case], int(IMPACTS[case] == "wire-breaking"))


@pytest.mark.parametrize("case", MEANINGS)
def test_a_build(commands, case, tmp_path):
    assert run(*commands[case][:-1], tmp_path).exit_code == 0
    [page] = (tmp_path / "reference").glob("notes/*/index.html")
    assert MEANINGS[case] in page.read_text(encoding="utf-8")
    assert files_holding(tmp_path, b"quokka") == []
