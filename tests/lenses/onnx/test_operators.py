"""What a node's detail says of its operator."""

import onnx
import pytest
from onnx import TensorProto, helper

from support.documents import analysed
from support.models import noted_facts, onnx_model, parts, value
from wirebook_explorer.core.problems import InputError
from wirebook_explorer.lenses.onnx.operators import definitions


def model_of(*nodes, opset=13, **options):
    model = onnx_model(list(nodes), **options)
    del model.opset_import[:]
    model.opset_import.extend([helper.make_opsetid("", opset), helper.make_opsetid("mine", 2)])
    return model


def detail(model, body=0, index=0):
    read = analysed(model.SerializeToString()).lens.model
    return [read.main, *read.others][body].detail(index)


def said(view):
    return [part.text for part in parts(view) if part.kind in ("operator", "text")]


def address(view):
    return next((part.address for part in parts(view) if part.kind == "operator"), None)


def labels(view, title):
    return [label for label in noted_facts(view, title) if label not in ("from", "to")]


def test_a_node_has_its_domain_purpose_names_and_attributes():
    conv = helper.make_node("Conv", ["x", "w"], ["y"], group=2, strides=[2, 2])
    view = detail(model_of(conv, inputs=("x", "w")))
    assert said(view) == [" ".join(onnx.defs.get_schema("Conv", 13).doc.split())]
    assert address(view) == "conv/#version-11"
    assert noted_facts(view, "Node")["Domain"] == ("ai.onnx", "opset 13")
    assert noted_facts(view, "Attributes") == {
        "group": ("2", "int, the default is 1"),
        "strides": ("[2, 2]", "ints"),
        "auto_pad": ("'NOTSET'", "string, by default"),
        "dilations": ("not set", "ints"),
        "kernel_shape": ("not set", "ints"),
        "pads": ("not set", "ints"),
    }
    assert noted_facts(view, "Inputs") == {
        "X": ("x", "float32[1]"),
        "W": ("w", "float32[1]"),
        "B": ("left out", "optional"),
    }
    assert labels(view, "Outputs") == ["Y"]


@pytest.mark.parametrize(("opset", "axis"), [(1, "1"), (11, "1"), (13, "-1")])
def test_defaults_are_those_of_the_models_opset(opset, axis):
    view = detail(model_of(helper.make_node("Softmax", ["x"], ["y"]), opset=opset))
    assert address(view) == f"softmax/#version-{opset}"
    assert noted_facts(view, "Attributes") == {"axis": (axis, "int, by default")}


@pytest.mark.parametrize(
    ("doc", "line"),
    [
        ("\nAdds `a` and\n**b**. Then stops.", "Adds a and b."),
        ("See [the rules](Rules.md) for x[0]\n\nMore", "See the rules for x[0]"),
        ("It computes:\n\n y = 2 * x\n\nMore", "It computes: y = 2 * x"),
        ("It computes:\n```\ny = x\n```\nMore", "It computes: y = x"),
    ],
)
def test_the_line_on_an_operator_is_a_whole_sentence_of_plain_text(doc, line):
    assert definitions.summary(doc) == line


def test_variadic_skipped_and_surplus_values():
    model = model_of(
        helper.make_node("Loop", ["x", "", "x", "x"], ["a", "b"]),
        helper.make_node("Relu", ["x", "x"], ["c"]),
        helper.make_node("Cast", ["x"], ["d"], to=TensorProto.INT64),
    )
    loop = detail(model)
    assert labels(loop, "Inputs") == ["M", "cond", "v_initial[0]", "v_initial[1]"]
    assert noted_facts(loop, "Inputs")["cond"] == ("left out", "optional")
    assert labels(loop, "Outputs") == [f"v_final_and_scan_outputs[{n}]" for n in (0, 1)]
    assert noted_facts(loop, "Attributes") == {"body": ("not set", "graph, required")}
    assert labels(detail(model, index=1), "Inputs") == ["X", "1"]
    assert noted_facts(detail(model, index=2), "Attributes")["to"] == ("7", "int, meaning int64")


def test_a_function_has_its_own_opsets_and_a_subgraph_those_around_it():
    softmax = helper.make_node("Softmax", ["x"], ["y"])
    branch = helper.make_graph([softmax], "branch", [], [value("y")])
    choice = helper.make_node("If", ["x"], ["z"], then_branch=branch)
    function = helper.make_function(
        *("mine", "Choose", ["x", "spare"], ["z"], [choice], [helper.make_opsetid("", 11)]),
        attributes=["mode"],
        attribute_protos=[helper.make_attribute("gain", 0.5)],
        doc_string="Picks one. And more.",
    )
    call = helper.make_node("Choose", ["x"], ["picked"], domain="mine")
    model = model_of(call, choice, functions=[function])
    assert address(detail(model, body=1)) == "softmax/#version-13"
    assert address(detail(model, body=2)) == "if/#version-11"
    assert address(detail(model, body=3)) == "softmax/#version-11"
    view = detail(model)
    assert (said(view), address(view)) == (["Picks one."], None)
    assert noted_facts(view, "Node")["Domain"] == ("mine", "opset 2")
    assert (labels(view, "Inputs"), labels(view, "Outputs")) == (["x", "spare"], ["z"])
    assert noted_facts(view, "Attributes") == {
        "mode": ("not set", ""),
        "gain": ("0.5", "float, by default"),
    }


@pytest.mark.parametrize(
    ("op", "domain", "opset", "words"),
    [
        ("Conv", "mine", 13, "not one of ONNX's own"),
        ("Gelu", "", 13, "Opset 13 of ai.onnx lacks this operator, which arrived in opset 20."),
        ("Gelü", "", 13, "has no operator of this name"),
        ("Relu", "", -(2**40), "arrived in opset 1."),
    ],
)
def test_an_op_without_a_definition_says_why_and_goes_by_position(op, domain, opset, words):
    view = detail(model_of(helper.make_node(op, ["x"], ["y"], domain=domain, k=1), opset=opset))
    [why] = said(view)
    assert words in why
    assert (labels(view, "Inputs"), address(view)) == (["0"], None)
    assert noted_facts(view, "Attributes") == {"k": ("1", "")}


def test_what_is_uncertain_or_outdated_is_said():
    relu = helper.make_node("Relu", ["x"], ["y"])
    assert "the newest that is known" in said(detail(model_of(relu, opset=2**40)))[1]
    assert "No opset is given" in said(detail(model_of(relu).graph))[1]
    assert "deprecated" in said(detail(model_of(helper.make_node("Upsample", ["x"], ["y"]))))[1]
    ancient = model_of(relu)
    ancient.ir_version = 2
    del ancient.opset_import[:]
    assert address(detail(ancient)) == "relu/#version-1"


def test_a_node_is_still_shown_when_the_definitions_cannot_be_downloaded(monkeypatch):
    def fail():
        raise InputError("The network is down.")

    monkeypatch.setattr(definitions, "official", fail)
    view = detail(model_of(helper.make_node("Relu", ["x"], ["y"])))
    assert said(view) == ["The operator's definition did not load. The network is down."]
    assert labels(view, "Inputs") == ["0"]
