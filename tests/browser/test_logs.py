"""The board of charts, and each view on it, in a real browser."""

import csv
import math

import numpy as np
import pytest
from playwright.sync_api import expect
from tensorboard.compat.proto.event_pb2 import Event
from tensorboardX.summary import hparams

from support.browser import Explorer, accessibility_violations
from support.events import (
    EPOCH,
    NAME,
    curve,
    event,
    log,
    png,
    simple,
    tensor,
    train_keras,
    wav,
    write_runs,
)
from support.shell import GRAPH, cells, panel, press, region

MARKUP = "<img src=x onerror=alert(1)>"

HIGHEST_INK = """(canvas, variable) => {
  const pen = document.createElement("canvas").getContext("2d");
  pen.fillStyle = getComputedStyle(canvas).getPropertyValue(variable);
  pen.fillRect(0, 0, 1, 1);
  const wanted = pen.getImageData(0, 0, 1, 1).data;
  const { data, width } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
  for (let at = 0; at < data.length; at += 4)
    if (data[at + 3] > 100 && [0, 1, 2].every((i) => Math.abs(data[at + i] - wanted[i]) < 24))
      return { x: (at / 4) % width, y: Math.floor(at / 4 / width) };
  return null;
}"""

RECORD_PAINTED_TEXT = """() => {
  window.painted = [];
  CanvasRenderingContext2D.prototype.fillText = (text) => window.painted.push(text);
}"""


@pytest.fixture
def two_runs(explorer, tmp_path):
    resumed = curve("loss", [8, 4, math.nan, 1, 3, 0], [0, 10, 20, 30, 10, 20])
    others = curve("loss", [6, 5], [0, 10]) + curve(MARKUP, [1])
    return explorer.open(write_runs(tmp_path / "logs", first=resumed, second=others))


def card(explorer, title):
    heading = explorer.page.get_by_role("heading", name=title, exact=True)
    return explorer.settle().root.locator(".board-card", has=heading)


def ink(chart, variable):
    """The highest pixel that has one of the theme's colours."""
    return chart.locator("canvas").evaluate(HIGHEST_INK, variable)


def tip(chart, *keys):
    for key in keys:
        chart.get_by_role("application").press(key)
    rows = chart.get_by_role("status").locator("tr").all_inner_texts()
    return [row.split() for row in rows]


def table_of(explorer, title, run=None):
    press(explorer.root, f"Table of {title}")
    detail = region(explorer.settle(), "Detail")
    if run:
        press(detail, run)
    explorer.settle()
    return cells(detail.get_by_role("grid"))


def test_runs_are_overlaid_with_nans_and_restarts_marked(two_runs):
    loss = card(two_runs, "loss")
    for words in ("1 NaN or ∞", "1 restart", "8 points"):
        expect(loss).to_contain_text(words)
    assert ink(loss, "--series-1")["y"] < ink(loss, "--series-2")["y"]
    assert tip(loss, "Home")[1:] == [["first", "0", "8"], ["second", "0", "6"]]
    assert ["first", "20", "NaN"] in tip(loss, "ArrowRight", "ArrowRight")
    expect(card(two_runs, MARKUP)).to_contain_text("1 point")
    assert accessibility_violations(two_runs.page) == []

    two_runs.root.get_by_role("checkbox", name="second").uncheck()
    assert ink(card(two_runs, "loss"), "--series-2") is None
    expect(card(two_runs, MARKUP)).to_have_count(0)


def test_a_tip_compares_runs_at_one_step_with_every_digit(explorer, tmp_path):
    runs = {
        "a": curve("loss", [1234617, 0.99999951], [1001, 2002]),
        "long": curve("loss", range(20_000)),
        "other": curve("loss", [5, 6], [1000, 2002]),
    }
    loss = card(explorer.open(write_runs(tmp_path / "logs", **runs)), "loss")
    expect(loss.get_by_role("listitem").first).to_contain_text("0.9999995")
    tip(loss, "Home", "ArrowUp")
    explorer.settle()
    assert tip(loss, "Home")[1][:2] == ["a", "1,001"]
    explorer.settle()
    assert tip(loss)[1:] == [["a", "1,001", "1234617"], ["long", "1,001", "1001"]]
    tip(loss, "End")
    explorer.settle()
    assert [row[1:] for row in tip(loss)[1:]] == [["2,002", v] for v in ("2002", "6", "0.9999995")]


def test_a_click_selects_the_point_in_the_tip(explorer):
    loss = card(explorer.open_bytes(log(*curve("loss", [1] * 2400)), NAME), "loss")
    area = loss.locator(".u-over").bounding_box()
    for across in (100.45, 120.55, 141.49, 163.7):
        explorer.page.mouse.move(int(area["x"]) + across, area["y"] + 30)
        step = int(tip(loss)[1][0])
        explorer.page.mouse.down()
        explorer.page.mouse.up()
        expect(region(explorer.settle(), "Inspector")).to_contain_text(f"[{step + 1}].summary")
        area = loss.locator(".u-over").bounding_box()


def test_times_are_in_utc_wherever_the_reader_is(new_page, site_url):
    explorer = Explorer(new_page(timezone_id="Asia/Kolkata"))
    explorer.page.goto(f"{site_url}explorer/")
    loss = card(explorer.open_bytes(log(*curve("loss", [1, 2], [0, 20_000])), NAME), "loss")
    tip(loss, "Home")
    expect(loss.get_by_role("status")).to_contain_text("2023-11-14 22:13:20 UTC")
    explorer.page.evaluate(RECORD_PAINTED_TEXT)
    press(explorer.root, "Clock")
    assert "Nov 15" in explorer.settle().page.evaluate("window.painted")


def test_logged_text_is_markdown_but_never_html(explorer):
    text = (
        f"# Notes\n**bold** <code>{MARKUP}\n\n|rate|\n|-|\n|0.5|\n\n- one\n\n"
        "![a plot](plot.png) [here](javascript:void(0)) [there](https://example.org/)"
    )
    notes = card(explorer.open_bytes(log(event(0, tensor("notes", text, "text"))), NAME), "notes")
    expect(notes.locator("strong")).to_have_text("bold")
    expect(notes.get_by_role("cell")).to_have_text("0.5")
    expect(notes).to_contain_text(f"<code>{MARKUP}")
    expect(notes).to_contain_text("a plot here there")
    expect(notes.get_by_role("link")).to_have_text(["there"])
    expect(notes.locator("img")).to_have_count(0)


def test_smoothing_log_scale_and_time(two_runs):
    two_runs.root.get_by_label("Smoothing").fill("0.5")
    assert ["first", "10", "4", "5.33333"] in tip(card(two_runs, "loss"), "Home", "ArrowRight")
    press(two_runs.root, "Log scale")
    expect(card(two_runs, "loss")).to_contain_text("1 at or below 0 hidden")
    for axis in ("Elapsed", "Clock"):
        press(two_runs.root, axis)
        assert ink(card(two_runs, "loss"), "--series-2")


def test_a_point_leads_to_its_bytes_and_all_are_in_the_table_and_the_csv(two_runs):
    tip(card(two_runs, "loss"), "Home", "ArrowRight", "Enter")
    expect(region(two_runs, "Inspector")).to_contain_text("[2].summary.value[0]")
    assert [row[:2] for row in table_of(two_runs, "loss", "second")] == [["0", "6"], ["10", "5"]]
    with two_runs.page.expect_download() as download:
        press(two_runs.root, "Save CSV")
    rows = list(csv.reader(download.value.path().read_text().splitlines()))
    assert (len(rows), rows[1]) == (10, ["first", "loss", "0", "1700000000.0", "8.0"])


def test_one_spike_among_thousands_is_drawn_and_can_be_zoomed_into(explorer):
    values = np.zeros(20_001)
    values[15_001] = 9
    loss = card(explorer.open_bytes(log(*curve("loss", values)), NAME), "loss")
    canvas, area = (loss.locator(part).bounding_box() for part in ("canvas", ".u-over"))
    peak, mouse = ink(loss, "--series-1"), explorer.page.mouse
    x, y = canvas["x"] + peak["x"], canvas["y"] + peak["y"] + 5
    assert (x - area["x"]) / area["width"] == pytest.approx(0.75, abs=0.005)
    mouse.move(x, y)
    assert tip(loss)[1] == ["15,001", "9"]
    mouse.move(x - 8, y)
    mouse.down()
    mouse.move(x + 8, y, steps=2)
    mouse.up()
    expect(loss).to_contain_text("Reset zoom")
    first, second = tip(loss, "Home")[1], tip(loss, "ArrowRight")[1]
    steps = [int(row[0].replace(",", "")) for row in (first, second)]
    assert 14_500 < steps[0] == steps[1] - 1
    press(loss, "Reset zoom")
    assert tip(card(explorer, "loss"), "Home")[1] == ["0", "0"]


def test_of_hundreds_of_tags_only_those_in_observe_are_drawn(explorer):
    explorer.open_bytes(log(event(0, *(simple(f"unit/{i}", i) for i in range(600)))), NAME)
    assert 0 < explorer.root.locator("canvas").count() < 25
    explorer.root.get_by_label("Filter tags").fill("/59[89]$")
    expect(panel(explorer).get_by_role("heading", level=4)).to_have_text(["unit/598", "unit/599"])
    assert tip(card(explorer, "unit/599"), "Home")[1] == ["0", "599"]


def test_histograms(explorer):
    def at(step):
        buckets = [[step, step + 1, 10], [step + 1, step + 2, 30]]
        return event(step, tensor("weights", buckets, "histograms", "float64"))

    weights = card(explorer.open_bytes(log(at(0), at(5)), NAME), "weights")
    wanted = [
        ["Step", "5"],
        ["Maximum", "7"],
        ["Median", "6.333"],
        ["Minimum", "5"],
        ["Values", "40"],
    ]
    assert tip(weights, "End")[:5] == wanted
    ridge = ink(weights, "--series-1")
    press(explorer.root, "Percentiles")
    assert ink(card(explorer, "weights"), "--series-1")["x"] > 2 * ridge["x"]
    assert table_of(explorer, "weights")[1][:5] == ["5", "5", "6.333", "7", "40"]
    assert accessibility_violations(explorer.page) == []


def test_images_audio_and_text_follow_their_sliders(explorer):
    def at(step):
        picture = tensor("picture", [b"1", b"1", png(step, 2)], "images")
        sound = tensor("sound", [[wav(step / 4), b"hum"]], "audio")
        return event(step, picture, sound, tensor("notes", f"{MARKUP} {step}", "text"))

    explorer.open_bytes(log(at(2), at(4), at(8)), NAME)
    for title in ("picture", "sound", "notes"):
        card(explorer, title).scroll_into_view_if_needed()
        expect(card(explorer, title)).to_contain_text("Step 8")
        card(explorer, title).get_by_role("slider").fill("1")
        expect(card(explorer, title)).to_contain_text("Step 4")
        if title == "picture":
            expect(card(explorer, title).get_by_role("img")).to_have_js_property("naturalWidth", 4)
    expect(card(explorer, "sound").locator("audio")).to_have_js_property("duration", 1)
    expect(card(explorer, "notes")).to_contain_text(f"{MARKUP} 4")
    press(card(explorer, "notes"), "Step 4")
    expect(region(explorer, "Inspector")).to_contain_text("[2].summary.value[2]")
    assert accessibility_violations(explorer.page) == []


def test_events_graph_and_hyperparameters(explorer):
    declared = [Event(wall_time=EPOCH) for _ in range(3)]
    for holder, summary in zip(declared, hparams({"rate": 0.125}, {"score": 0}), strict=True):
        holder.summary.ParseFromString(summary.SerializeToString())
    graph = Event(wall_time=EPOCH, graph_def=GRAPH)
    explorer.open_bytes(log(*curve("score", [0.5, 0.75]), *declared, graph), NAME)
    rows = cells(panel(explorer.tab("Events")).get_by_role("grid"))
    assert (len(rows), rows[2][-1]) == (7, "score = 0.75")
    expect(panel(explorer.tab("Hyperparameters")).get_by_role("definition")).to_have_text(
        ["0.125", "0.75"]
    )
    assert accessibility_violations(explorer.page) == []
    expect(panel(explorer.tab("Graph"))).to_contain_text("Add")


@pytest.mark.heavy
def test_forty_epochs_of_keras_equal_its_history(explorer, tmp_path):
    history = train_keras(tmp_path / "logs", 40)
    loss = card(explorer.open(tmp_path / "logs"), "epoch_loss")
    expect(loss).to_contain_text("80 points")
    for epoch in range(40):
        shown = {run: row for run, *row in tip(loss, "ArrowRight" if epoch else "Home")[1:]}
        for run, key in (("train", "loss"), ("validation", "val_loss")):
            assert int(shown[run][0]) == epoch
            assert float(shown[run][1]) == pytest.approx(history[key][epoch], rel=1e-5)
    with explorer.page.expect_download() as download:
        press(explorer.root, "Save CSV")
    rows = list(csv.DictReader(download.value.path().read_text().splitlines()))
    losses = [float(row["value"]) for row in rows if row["tag"] == "epoch_loss"]
    assert losses == history["loss"] + history["val_loss"]
    expect(panel(explorer.tab("Graph"))).to_contain_text("Dense")
