import math
import sys

import numpy as np
import pytest

from support.events import track
from wirebook_explorer.core.jobs import finish
from wirebook_explorer.views.histograms import HistogramsView


def view_of(*histograms):
    buckets = [np.array(rows, float).reshape(-1, 3) for rows in histograms]
    return HistogramsView(track([0] * len(buckets)), buckets.__getitem__)


def test_histograms_share_bins_and_keep_their_totals():
    chart = finish(view_of([[0, 1, 10], [1, 2, 30]], [[2, 4, 8]]).chart())
    first, second = chart["slices"]
    assert (chart["edges"][0], chart["edges"][-1]) == (0, 4)
    assert first["counts"] == pytest.approx([1] * 10 + [3] * 10 + [0] * 20)
    assert second["counts"] == pytest.approx([0] * 20 + [0.4] * 20)
    assert first["percentiles"][::4] == pytest.approx([0, 1 + 1 / 3, 2])


@pytest.mark.parametrize(
    "rows",
    [
        [[3, 3, 0], [3, 3, 5]],
        [[-sys.float_info.max, 0, 2], [0, math.inf, 3]],
        [[math.nan, 1, 9], [1, 2, 5], [2, 3, -1]],
        [[2, 1, 5]],
    ],
    ids=["constant data", "open ends", "not numbers", "backwards"],
)
def test_degenerate_buckets_still_draw(rows):
    chart = finish(view_of(rows).chart())
    assert np.isfinite(chart["edges"]).all()
    assert (np.diff(chart["edges"]) > 0).all()
    assert chart["slices"][0]["counts"].sum() == pytest.approx(5)


def test_many_steps_are_sampled_in_the_chart_and_all_in_the_table():
    view = view_of(*([[step, step + 2, 4]] for step in range(500)))
    steps = [one["step"] for one in finish(view.chart())["slices"]]
    assert (steps[0], steps[-1], len(steps)) == (0, 499, 60)
    table = view.table()
    assert table.count == 500
    assert table.row(7).cells[:5] == [7, "7", "8", "9", "4"]
    assert finish(table.detail(7)).row(0).cells[:2] == ["7", "9"]
