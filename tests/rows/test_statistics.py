"""Statistics stay bounded, say when they are estimates, and merge."""

import pickle

import numpy as np
import pytest

import wirebook
from support.examples import example, tfrecord
from wirebook_explorer.rows.blocks.values import Values, labelled, number_hashes
from wirebook_explorer.rows.shapes import Column, Shape
from wirebook_explorer.rows.statistics import duplicates
from wirebook_explorer.rows.statistics.report import QUANTILES, column_report
from wirebook_explorer.rows.statistics.summary import Summary

ROOM = 5000
CHANCE = np.random.default_rng(0)
NUMBERS = {
    "normal": CHANCE.normal(size=200_000),
    "times": 1_700_000_000 + CHANCE.integers(10**7, size=200_000),
    "heavy tail": np.exp(CHANCE.normal(9, 4, 200_000)).astype(np.uint64),
    "extremes": CHANCE.choice([-1, 1], 200_000) * CHANCE.uniform(1e307, 1.7e308, 200_000),
}


def summary_of(*parts):
    """Each part is summarised apart, and pickled, as a shard's is."""
    whole = Summary()
    for part in parts:
        summary, rows = Summary(), np.arange(len(part))
        summary.add(Values(rows, part) if isinstance(part, np.ndarray) else labelled(rows, part))
        summary.settle(ROOM)
        whole.absorb(pickle.loads(pickle.dumps(summary)), ROOM)
    return whole


def facts(summary):
    return column_report(Column((Shape("x", "any"),)), summary, 0)


def test_few_numbers_are_exact():
    numbers = CHANCE.integers(-50, 3000, 9999)
    found = facts(summary_of(*np.array_split(numbers, 3)))
    assert found["estimated"] == []
    assert list(found["quantiles"].values()) == pytest.approx(np.quantile(numbers, QUANTILES))
    assert (found["distinct"], found["mean"]) == (len(set(numbers)), numbers.mean())


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", NUMBERS)
def test_many_numbers_are_estimated_in_bounded_room(name):
    numbers = NUMBERS[name]
    summary = summary_of(*np.array_split(numbers, 7))
    found = facts(summary)
    assert {"quantiles", "distinct", "top"} <= set(found["estimated"])
    assert (found["min"], found["max"]) == (numbers.min(), numbers.max())
    assert found["distinct"] == pytest.approx(len(np.unique(numbers)), rel=0.05)
    ranks = [(numbers <= value).mean() for value in found["quantiles"].values()]
    assert ranks == pytest.approx(QUANTILES, abs=0.005)
    assert sum(count for _, count, _ in found["histogram"]["bars"]) == len(numbers)
    assert len(pickle.dumps(summary)) < 150_000
    at_once = facts(summary_of(numbers[::-1]))
    assert all(at_once[key] == found[key] for key in ("quantiles", "distinct", "histogram"))


def test_a_common_text_is_found_among_many_rare_ones():
    texts = [f"id {n}" if n % 10 else "common" for n in range(60_000)]
    found = facts(summary_of(texts[:30_000], texts[30_000:], ["x" * 999] * 2))
    assert found["top"][:2] == [["common", 6000], [{"start": "x" * 200, "length": 999}, 2]]
    assert found["distinct"] == pytest.approx(54_002, rel=0.05)
    assert found["sizes"]["max"] == 999 and "top" in found["estimated"]


def test_duplicates_are_found_across_shards_whatever_the_order_of_features(tmp_path):
    swapped = example(b=b"x") + example(a=[1, 2])
    (tmp_path / "a-00000-of-00002").write_bytes(
        tfrecord([example(a=[2, 1], b=b"x"), example(a=[1, 2], b=b"x")])
    )
    (tmp_path / "a-00001-of-00002").write_bytes(tfrecord([example(a=[1, 2]), swapped, swapped]))
    first, second = ({"file": f"a-0000{n}-of-00002", "record": 1} for n in range(2))
    assert wirebook.open(tmp_path).stats()["duplicates"] == {
        "count": 2,
        "estimated": False,
        "examples": [{"copies": 3, "first": first, "second": second}],
    }


def test_duplicates_among_too_many_rows_are_estimated(monkeypatch):
    monkeypatch.setattr(duplicates, "MAX_EXACT_DUPLICATES", 10_000)
    whole, rows = duplicates.Duplicates(), np.arange(100_000)
    for name, start in (("a", 0), ("b", 60_000)):
        part = duplicates.Duplicates()
        part.add(name, rows, number_hashes(rows + start))
        whole.absorb(pickle.loads(pickle.dumps(part)))
    assert (whole.is_exact, whole.count) == (False, pytest.approx(40_000, rel=0.1))
    assert len(whole.fingerprints()[1]) <= 10_000


def test_groups_lengths_and_values_that_are_not_finite():
    records = [
        example(label=1, x=[1.0, np.nan]),
        example(label=1, x=[3.0]),
        example(x=[]),
        example(),
    ]
    found = wirebook.open(tfrecord(records)).stats(by="label")
    assert [(group["value"], group["rows"]) for group in found["groups"]] == [(1, 2), (None, 2)]
    x = found["columns"]["x"]
    assert (x["count"], x["missing"], x["non_finite"], x["mean"]) == (3, 1, 1, 2)
    assert x["lengths"] == {"min": 0, "max": 2, "mean": 1}
