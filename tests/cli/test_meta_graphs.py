"""`--tags` chooses a SavedModel's meta graph, and an export names those that it does not read."""

import numpy as np
import pytest

from support.command_line import inspect, run
from support.documents import encode
from support.shell import GRAPH


def meta_graph(number, *tags):
    return f"""meta_graphs {{ meta_info_def {{ tags: {list(tags)} }} graph_def {{
      node {{ name: "w" op: "Const" attr {{ key: "value" value {{
        tensor {{ dtype: DT_FLOAT float_val: {number} }} }} }} }} }} }}"""


@pytest.fixture
def model(tmp_path):
    text = meta_graph(1, "train") + meta_graph(2, "serve", "gpu") + meta_graph(3, "serve")
    path = tmp_path / "saved_model.pb"
    path.write_bytes(encode("tensorflow.SavedModel", f"saved_model_schema_version: 1 {text}"))
    return path


def exported(model, *options):
    output = model.with_name("out.npz")
    result = run("export", model, "tensors", "-o", output, *options)
    assert result.exit_code == 0, result.stderr
    with np.load(output) as saved:
        return saved["w"].item(), " ".join(result.stderr.split())


def test_an_export_takes_serve_and_names_the_others(model):
    number, said = exported(model)
    assert number == 3
    assert "meta graph 'serve'. Not read: 'serve,gpu' and 'train'. Choose with --tags" in said


@pytest.mark.parametrize(("tags", "expected"), [("train", 1), ("gpu,serve", 2), ("serve", 3)])
def test_the_chosen_one_is_inspected_and_exported(model, tags, expected):
    assert exported(model, "--tags", tags)[0] == expected
    assert set(inspect(model, "--tags", tags)[1]["summary"]["tags"]) == set(tags.split(","))


def test_tags_that_fit_nothing_are_refused(model):
    result = run("inspect", model, "--tags", "gpu")
    assert result.exit_code == 2
    assert "'serve,gpu'" in result.stderr
    assert run("inspect", "-", "--tags", "serve", input=GRAPH).exit_code == 2
