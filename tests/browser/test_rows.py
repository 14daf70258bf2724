"""Questions in the explorer: expressions, columns, statistics, saving and runs."""

from playwright.sync_api import expect

from support.browser import accessibility_violations
from support.events import curve, write_runs
from support.examples import example, tfrecord, untidy_examples
from support.shell import GRAPH, cells, enter, panel, press, region, selected_field

RECORDS = untidy_examples()


def search_box(scope):
    return scope.get_by_role("combobox", name="Search the table")


def first_cells(explorer, scope=None, column=0):
    explorer.settle()
    return [row[column] for row in cells((scope or panel(explorer)).get_by_role("grid"))]


def saved(explorer, name):
    with explorer.page.expect_download() as download:
        press(explorer.root, name)
    return download.value.path().read_bytes()


def test_an_expression_is_completed_corrected_and_saved_by_keyboard(explorer):
    keys, root = explorer.page.keyboard, explorer.open_bytes(tfrecord(RECORDS), "a.tfrecord").root
    search_box(root).focus()
    keys.type("len(tok")
    expect(root.get_by_role("option")).to_have_text(["tokens int64"], use_inner_text=True)
    keys.press("ArrowDown"), keys.press("Enter")
    keys.type(") == 3 and labl > 2")
    expect(root.locator("mark")).to_have_text("labl")
    expect(root).to_contain_text("Column 22: No row has labl. Did you mean")
    assert accessibility_violations(explorer.settle().page) == []
    enter(root, "Search the table", "len(tokens) == 3 and label > 2")
    assert first_cells(explorer) == ["3", "19", "23", "39"]
    assert saved(explorer, "Save as TFRecord") == tfrecord(RECORDS[n] for n in (3, 19, 23, 39))

    press(root, "Columns")
    press(region(explorer.settle(), "Columns"), "None")
    explorer.settle().root.get_by_role("checkbox", name="name", exact=True).press("Space")
    assert first_cells(explorer, column=1) == ["item 3", "item 19", "item 23", "item 39"]
    assert accessibility_violations(explorer.page) == []
    keys.press("Escape")
    expect(root.get_by_role("button", name="Columns")).to_be_focused()
    assert saved(explorer, "Save as CSV").splitlines()[:2] == [b"name", b"item 3"]


def test_a_histogram_filters_by_pointer_and_by_keyboard(explorer):
    root = explorer.open_bytes(tfrecord([*RECORDS, RECORDS[4]]), "a.tfrecord").root
    root.get_by_role("columnheader", name="label").get_by_title("4: 9").click()
    assert first_cells(explorer) == [*map(str, range(4, 40, 5)), "40"]
    root.get_by_role("grid").focus()
    for key in ("ArrowUp", *["ArrowRight"] * 5, "Space"):
        explorer.page.keyboard.press(key)
    figures = region(explorer.settle(), "Statistics")
    expect(figures).to_contain_text("1 duplicate: record 40 repeats record 4.")
    assert figures.get_by_role("link").get_attribute("href").endswith("#tensorflow.Feature")
    assert accessibility_violations(explorer.page) == []
    figures.get_by_role("button", name="2 2").press("Enter")
    assert first_cells(explorer) == ["19", "39"]
    expect(search_box(root)).to_have_value("label == 4 and 2 in tokens")


def test_a_search_covers_every_record_and_can_be_cancelled(explorer):
    data = tfrecord([example(n=1)]) * 120_000 + tfrecord([example(n=2)])
    root = explorer.open_bytes(data, "long.tfrecord").root
    enter(root, "Search the table", "any(n == x for x in [0] * 9999)")
    expect(root.get_by_role("progressbar", name="Reading rows")).to_be_visible()
    press(panel(explorer), "Cancel")
    expect(explorer.settle().root.get_by_role("button", name="Resume the search")).to_be_visible()
    assert first_cells(explorer)[0] == "0"
    enter(root, "Search the table", "n == 2")
    assert first_cells(explorer) == ["120,000"]


def test_expressions_at_their_limits_leave_the_parser_running(explorer):
    root = explorer.open_bytes(tfrecord(RECORDS), "a.tfrecord").root
    refused = {
        "-" * 250 + "label > 0": "nests more than",
        "(" * 900 + "label": "nest at most",
        "label ** 9 ** 9 > 0": "1,024 bits",
        "len(name * 10 ** 9) > 0": "steps for one row",
        "len(name.__class__)": "two underscores",
    }
    for expression, reason in refused.items():
        enter(root, "Search the table", expression)
        expect(root.locator(".rows-mistake")).to_contain_text(reason)
    pattern = "(" * 50 + r"\d+" + ")+" * 50 + "9$"
    enter(root, "Search the table", "(" * 15 + "-" * 40 + f'matches(name, "{pattern}")' + ")" * 15)
    assert first_cells(explorer) == ["19", "29", "39"]


def test_a_repeated_field_is_shown_as_a_table(explorer):
    explorer.open_bytes(GRAPH, "graph.pb").tab("Bytes")
    explorer.root.get_by_role("treeitem", name="node[0]").click()
    press(explorer.settle().root, "Show as table")
    detail = region(explorer.settle(), "Detail")
    assert first_cells(explorer, detail, 1) == ["w", "twice"]
    enter(detail, "Search the table", '"w" in input')
    assert first_cells(explorer, detail, 2) == ["Add"]
    assert accessibility_violations(explorer.page) == []
    detail.get_by_role("gridcell", name="Add").click()
    explorer.settle().root.get_by_role("button", name="Enlarge").click()
    assert selected_field(explorer) == "op"


def test_runs_are_filtered_and_ranked(explorer, tmp_path):
    losses = {"adam_1": [3, 1, 2], "adam_2": [3, 1.5], "sgd": [0.5]}
    runs = {name: curve("loss", values) for name, values in losses.items()}
    explorer.open(write_runs(tmp_path / "logs", **runs))
    panel(explorer).get_by_label("Filter runs").fill("^adam")
    expect(panel(explorer).get_by_role("checkbox")).to_have_count(2)
    assert b"sgd" not in saved(explorer, "Save CSV")
    assert first_cells(explorer.tab("Runs"), column=1) == ["sgd", "adam_2", "adam_1"]
    panel(explorer).get_by_label("Filter runs").fill(r"_\d$")
    press(panel(explorer), "Best value")
    assert first_cells(explorer, column=1) == ["adam_1", "adam_2"]
    assert accessibility_violations(explorer.page) == []
