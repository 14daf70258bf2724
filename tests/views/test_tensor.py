import numpy as np
import pytest

from support.tensors import from_array, from_onnx, from_tensorflow, shape
from wirebook_explorer.core.jobs import finish
from wirebook_explorer.views.table import cell_text
from wirebook_explorer.views.tensor import TensorView, tensors_tab
from wirebook_explorer.views.tensor.table import check_all

CUBE = np.arange(24, dtype=np.int16).reshape(2, 3, 4)


def prepared(tensor):
    view = TensorView(tensor)
    return view, finish(view.prepare())


def rows(table):
    return [list(map(cell_text, table.row(index).cells)) for index in range(table.count)]


@pytest.mark.parametrize(
    ("plane", "expected"),
    [
        ({"at": [1, 0, 0], "axes": [1, 2]}, CUBE[1]),
        ({"at": [1, 2, 3], "axes": [2, 0]}, CUBE[:, 2, :].T),
        ({"wrap": 6}, CUBE.reshape(4, 6)),
    ],
)
def test_any_two_axes_make_a_grid(plane, expected):
    view, _ = prepared(from_array(CUBE))
    assert finish(view.cells(plane, [0, 99], [0, 99])) == expected.astype(str).tolist()
    assert finish(view.cells(plane, [1, 3], [1, 2])) == expected[1:3, 1:2].astype(str).tolist()


def test_a_cell_leads_to_its_bytes():
    tensor = from_array(CUBE)
    view, _ = prepared(tensor)
    cell = finish(view.cell({"at": [1, 0, 0], "axes": [1, 2]}, 2, 1))
    assert (cell["position"], cell["text"]) == ("[1, 2, 1]", "21")
    assert cell["place"].end - cell["place"].start == 2
    assert cell["place"].start == tensor.place.end - 3 * 2


@pytest.mark.parametrize("text", ["dims: 2 data_type: 8", "dims: 2 data_type: 22"])
def test_a_tensor_with_no_values_at_all_says_so(text):
    _, state = prepared(from_onnx(text))
    assert not state["hasValues"]
    assert "only 0 values" in state["problem"]


def test_values_that_were_lost_are_blank():
    view, state = prepared(from_onnx("dims: [2, 2] data_type: 1 float_data: [1, 2, 3]"))
    assert (state["hasValues"], state["isComplete"]) == (True, False)
    assert "only 3 values" in state["problem"]
    assert finish(view.cells({"axes": [0, 1]}, [0, 2], [0, 2])) == [["1", "2"], ["3", None]]
    assert finish(view.cell({"axes": [0, 1]}, 1, 1)) is None


@pytest.mark.parametrize(
    ("values", "storage"),
    [
        ("", "implied, with none stored"),
        ("float_val: 1", "from 1 in float_val, repeated"),
        ("float_val: [1, 2, 3]", "in float_val"),
    ],
)
def test_says_how_values_are_stored(values, storage):
    assert (
        prepared(from_tensorflow(f"dtype: DT_FLOAT {shape(3)} {values}"))[1]["storage"] == storage
    )


def test_a_heat_map_centres_zero_and_marks_what_is_not_finite():
    view, _ = prepared(from_array([[-1, 0, 2], [np.nan, 1, np.inf]]))
    found = finish(view.heat_map({"axes": [0, 1]}))
    assert (found["low"], found["high"], found["signs"]) == ("-2", "2", "both")
    top = found["highest"]
    assert found["levels"].tolist() == [top / 4, top / 2, top, top + 1, top * 3 / 4, top + 1]


def test_a_large_heat_map_is_sampled():
    view, _ = prepared(from_array(np.arange(1000, dtype=np.int32)[:, None].repeat(5, 1)))
    found = finish(view.heat_map({"axes": [0, 1]}))
    assert (found["size"], found["steps"], found["high"]) == ([334, 5], [3, 1], "999")


@pytest.mark.parametrize("axes", [[0, 1], [1, 0]])
def test_a_sampled_heat_map_misses_no_extreme_and_no_nan(axes):
    values = np.ones((500, 500), np.float32)
    values[1, 3], values[201, 7], values[499, 301] = 1234617, np.nan, 0.5
    found = finish(prepared(from_array(values))[0].heat_map({"axes": axes}))
    assert (found["low"], found["high"], found["hasNonFinite"]) == ("0.5", "1234617", True)
    cells = found["shownCells"].reshape(-1, 2)[:, axes]
    assert cells[found["levels"] == found["highest"]].tolist() == [[1, 3]]
    assert cells[found["levels"] == found["highest"] + 1].tolist() == [[201, 7]]


def test_figures_and_bins_have_the_digits_that_tell_them_apart():
    view, _ = prepared(from_array(np.float32([0.99999951, 1, 1.0000005])))
    assert [figure["text"] for figure in finish(view.statistics())][:2] == [
        "0.9999995",
        "1.0000005",
    ]
    ranges = [bar["range"].split(" to ") for bar in finish(view.histogram())["bars"]]
    assert all(float(low) < float(high) for low, high in ranges)
    view, _ = prepared(from_array(np.int64([1234616, 1234618])))
    assert [figure["text"] for figure in finish(view.statistics())][2] == "1234617"


def test_figures_give_the_first_nan_by_its_coordinates():
    view, _ = prepared(from_array([[1, 3], [np.nan, np.nan]]))
    figures = {figure["label"]: figure for figure in finish(view.statistics())}
    assert [figures[n]["text"] for n in ("Min", "Max", "Mean", "Deviation")] == ["1", "3", "2", "1"]
    assert (figures["NaN"]["text"], figures["NaN"]["first"]["at"]) == ("2", [1, 0])


def test_a_preview_rounds_a_list_but_not_a_scalar():
    assert from_array(np.float32(1 / 3)).preview() == "0.33333334"
    assert (
        from_array(np.full(6, -1 / 30)).preview() == "[-0.03333, -0.03333, -0.03333, -0.03333, …]"
    )


def test_the_tab_lists_every_tensor_and_warns_of_those_the_export_leaves_out():
    tensors = [from_array(CUBE, "cube"), from_onnx("dims: 2 data_type: 1", "hollow")]
    _, warning, table = finish(tensors_tab(lambda: tensors).make()).views
    assert rows(table) == [
        ["cube", "int16", "[2, 3, 4]", "48 bytes", "[0, 1, 2, 3, 4, 5, …]"],
        ["hollow", "float32", "[2]", "8 bytes", "bad tensor"],
    ]
    assert "leaves out 1 tensor" in warning.text
    assert finish(table.detail(0)).tensor is tensors[0]


def test_one_check_covers_every_tensor():
    sound, broken = (
        from_array([1.0, 2.0], "sound"),
        from_array([[1, np.inf], [np.nan, -np.inf]], "w"),
    )
    verdict, table = finish(check_all([from_array(CUBE), sound, broken])).views
    assert verdict.text == "Found NaN or infinity in 1 of 2 floating-point tensors."
    assert rows(table) == [["w", "1, first at [1, 0]", "2, first at [0, 1]"]]
    verdict, caveat = finish(check_all([sound, from_onnx("dims: 2 data_type: 1")])).views
    assert verdict.text == "No NaN or infinity among 2 values in 1 floating-point tensor."
    assert "not checked, in 1 tensor" in caveat.text
