"""Tracks, and the thinning and smoothing behind a chart."""

import csv
import io
import math

import numpy as np
import pytest

from support.events import EPOCH, track
from wirebook_explorer.core.jobs import finish
from wirebook_explorer.views.series import SeriesView, write_csv


def chart(one, width=100, **options):
    return finish(SeriesView("tag", {"run": one}).chart(width, **options))


def line(one, **options):
    return chart(one, **options)["lines"][0]


def noise(count):
    return np.random.default_rng(1).normal(size=count).astype(np.float32)


def debiased_average(values, weight):
    """As TensorBoard's front end defines it."""
    last, averages = 0.0, []
    for count, value in enumerate(values, 1):
        last = last * weight + (1 - weight) * value
        averages.append(last / (1 - weight**count))
    return averages


@pytest.mark.parametrize("piece", [7, 5000])
def test_a_track_keeps_every_point_exactly(piece):
    steps, values = np.arange(12_000), noise(12_000).astype(np.float64)
    steps[6000], values[11], values[12] = 2**62 + 1, 0.1, math.nan
    kept = track(values, steps, piece=piece)
    assert np.concatenate([w.step for w in kept.windows()]).tolist() == steps.tolist()
    np.testing.assert_array_equal(np.concatenate([w.value for w in kept.windows()]), values)
    assert kept.point(6000) == (2**62 + 1, EPOCH + 6000, values[6000], 6000)
    assert kept.place(11_999).start == 11_999


def test_ordinary_points_take_twenty_bytes():
    window = next(track(noise(90_000)).windows())
    assert sum(column.itemsize for column in window) == 20


def test_a_short_line_is_sent_whole():
    points = line(track([3, 1, 2], [5, 5, 5]))["points"]
    assert (points["x"].tolist(), points["y"].tolist()) == ([5, 5, 5], [3, 1, 2])


@pytest.mark.parametrize("zoom", [None, (70_000, 90_000)])
def test_every_pixel_column_keeps_its_extremes(zoom):
    values = noise(200_001)
    drawn = chart(track(values), zoom=zoom)
    points = drawn["lines"][0]["points"]
    low, high = zoom or (0, 200_000)
    assert (drawn["low"], drawn["high"]) == (low, high)
    assert len(points["x"]) < 450
    assert (values[points["point"].astype(int)] == points["y"]).all()
    for column in values[low:high].reshape(100, -1):
        assert {column.min(), column.max()} <= set(points["y"])


def test_zooming_far_enough_shows_every_point_and_its_neighbours():
    x = line(track(noise(200_000)), zoom=(1000, 1040))["points"]["x"]
    assert set(range(999, 1042)) <= set(x)


@pytest.mark.parametrize("weight", [0.01, 0.6, 0.99])
def test_smoothing_is_the_debiased_average_of_all_points_not_just_those_drawn(weight):
    values = noise(100_000) + 10
    points = line(track(values), smoothing=weight)["points"]
    wanted = np.array(debiased_average(values.tolist(), weight))
    np.testing.assert_allclose(points["smoothed"], wanted[points["point"].astype(int)], rtol=1e-11)
    assert points["smoothed"].max() == pytest.approx(wanted.max(), rel=1e-11)


def test_smoothing_skips_what_is_not_finite_and_starts_afresh_at_a_restart():
    drawn = line(track([1, math.nan, 3, -math.inf, 50, 60], [0, 1, 2, 3, 1, 2]), smoothing=0.5)
    wanted = debiased_average([1, 3], 0.5) + debiased_average([50, 60], 0.5)
    assert drawn["points"]["smoothed"].tolist() == pytest.approx(wanted)
    assert (drawn["notFiniteCount"], drawn["notFinite"]["x"].tolist()) == (2, [1, 3])
    assert (drawn["restartCount"], drawn["restarts"]) == (1, [1])


def test_a_restart_between_two_windows_is_marked():
    steps = np.concatenate([np.arange(90_000), np.arange(500, 10_500)])
    drawn = line(track(np.where(np.arange(100_000) < 90_000, 1, 5), steps), smoothing=0.9)
    assert (drawn["restartCount"], drawn["restarts"]) == (1, [500])
    assert set(drawn["points"]["smoothed"].round(9)) == {1, 5}


def test_steps_in_no_order_give_a_small_envelope_with_the_spike():
    values = noise(200_000)
    values[123_456] = 99
    drawn = line(track(values, np.random.default_rng(0).permutation(200_000)))
    assert len(drawn["points"]["x"]) < 450
    assert drawn["points"]["y"].max() == 99
    assert drawn["restartCount"] > 90_000
    assert drawn["restarts"] == []


def test_a_log_scale_says_what_it_hides_and_gives_way_when_that_is_everything():
    drawn = chart(track([0, -1, 2]), log=True)
    assert drawn["log"]
    assert drawn["lines"][0]["notPositiveCount"] == 2
    assert not chart(track([0, -1]), log=True)["log"]


def test_time_axes():
    timed = track([1, 2, 3], times=[100.5, math.nan, 160.5])
    assert line(timed, axis="clock")["points"]["x"].tolist() == [100.5, 160.5]
    assert line(timed, axis="relative")["points"]["x"].tolist() == [0, 60]


def test_hidden_runs_do_not_count_towards_the_range():
    view = SeriesView("tag", {"short": track([1, 2]), "long": track([1] * 50)})
    assert finish(view.chart(100, hidden=["long"]))["high"] == 1


def test_csv_holds_no_formula_and_every_digit():
    risky = track([-0.1, math.nan])
    risky.run, risky.tag = 'a,"b"', "=cmd()"
    text = b"".join(piece for piece in write_csv([risky]) if isinstance(piece, bytes)).decode()
    assert list(csv.reader(io.StringIO(text))) == [
        ["run", "tag", "step", "wall_time", "value"],
        ['a,"b"', "'=cmd()", "0", "1700000000.0", "-0.1"],
        ['a,"b"', "'=cmd()", "1", "1700000001.0", "nan"],
    ]
