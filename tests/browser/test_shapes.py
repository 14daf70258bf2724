"""Shapes and validity in the explorer, with the official library running in Pyodide."""

import pytest
from playwright.sync_api import expect

from support.browser import accessibility_violations
from support.models import parsed_model

pytestmark = pytest.mark.heavy

MODEL = """g (float[batch, n] x, float[4, 2] w) => (float[?, ?] y) {
    twice = Concat <axis = 0> (x, x)  product = MatMul(twice, w)  y = Relu(product) }"""


def open_text(explorer, text):
    return explorer.open_bytes(parsed_model(text).SerializeToString(), "model.onnx")


def enter(explorer, name, text):
    box = explorer.root.get_by_role("textbox", name=name, exact=True)
    box.fill(text)
    box.press("Enter")
    return box


def test_every_shape_on_the_page_follows_the_sizes_and_the_reader_keeps_their_place(explorer):
    root = open_text(explorer, MODEL).root
    labels = root.locator(".graph-shape:visible")
    expect(labels).to_have_text(["[2*batch×n]", "[2*batch×2]"])
    root.locator(".graph-title:visible", has_text="MatMul").click()
    detail = root.get_by_role("region", name="Detail")
    expect(detail).to_contain_text("float32[2*batch, 2]")
    enter(explorer, "batch", "3")
    expect(labels).to_have_text(["[6×n]", "[6×2]"])
    expect(detail).to_contain_text("float32[6, 2]")
    expect(root.locator(".facts", has_text="Outputs").first).to_contain_text("float32[6, 2]")
    expect(root.locator('.graph-card[aria-selected="true"]:visible')).to_contain_text("MatMul")
    assert accessibility_violations(explorer.settle().page) == []

    explorer.tab("Graph")
    expect(root.get_by_role("textbox", name="batch")).to_have_value("3")
    enter(explorer, "batch", "")
    expect(labels).to_have_text(["[2*batch×n]", "[2*batch×2]"])


def test_a_bad_size_and_one_that_cannot_run_are_explained(explorer):
    notes = open_text(explorer, MODEL).root.locator(".dimensions:visible")
    box = enter(explorer, "n", "four")
    expect(notes).to_contain_text("whole number from 0 up, not 'four'")
    expect(box).to_have_attribute("aria-invalid", "true")
    enter(explorer, "n", "5")
    expect(notes.get_by_role("status")).to_contain_text("The node 'product' (MatMul) cannot take")
    expect(box).to_have_attribute("aria-invalid", "false")
    enter(explorer, "n", "4")
    expect(notes.get_by_role("status")).to_be_empty()


def test_faults_are_listed_and_absurd_attributes_leave_the_worker_running(explorer):
    text = """g (float[1, 1, 4] x) => (float[?] y) {
        a = MaxPool <kernel_shape = [1], strides = [0]> (x)
        b = Split <num_outputs = 4611686018427387904> (x)
        y = Relu(nope) }"""
    problems = open_text(explorer, text).root.get_by_role("region", name="Problems")
    for words in ("'a' (MaxPool)", "'nope', which is undefined"):
        expect(problems).to_contain_text(words)
