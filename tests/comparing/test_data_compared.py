"""Data sets and logs."""

from random import Random

import pytest
from tensorboard.plugins.hparams.summary_v2 import hparams_pb

import wirebook
from support import events
from support.command_line import run
from support.examples import example, tfrecord


def sample(seed, shift=0.0, colours=(b"red", b"green", b"blue")):
    random = Random(seed)
    return [
        example(
            height=random.gauss(shift, 1),
            label=random.randrange(10),
            colour=random.choice(colours),
            id=random.randbytes(8).hex().encode(),
        )
        for _ in range(1000)
    ]


def drifts(old, new):
    columns = wirebook.compare(tfrecord(old), tfrecord(new))["columns"]
    return {column["name"]: column["drift"] for column in columns}


def test_two_samples_of_one_distribution_hardly_drift():
    assert 0 < max(drifts(sample(0), sample(1)).values()) < 0.07


def test_shifted_features_rank_first():
    found = drifts(sample(0), sample(1, shift=0.5, colours=(b"red", b"green")))
    assert list(found)[:2] == ["colour", "height"]
    assert [found["colour"], found["height"]] == pytest.approx([1 / 3, 0.197], abs=0.04)


def test_columns_that_come_go_and_change_type():
    old, new = (
        [example(**each)] * 4 for each in ({"a": 1, "b": 1, "d": 1}, {"b": 0.5, "c": 1, "d": 1})
    )
    columns = wirebook.compare(tfrecord(old), tfrecord(new))["columns"]
    assert {each["name"]: each["change"] for each in columns} == {
        "a": "removed",
        "b": "changed",
        "c": "added",
    }


def test_records_in_both_are_counted_and_the_report_fits_a_screen(tmp_path):
    old = sample(0)[:300]
    (tmp_path / "a").write_bytes(tfrecord(old))
    (tmp_path / "b").write_bytes(tfrecord([*sample(1)[:200], *old[::10]]))
    lines = run("compare", tmp_path / "a", tmp_path / "b").stdout.splitlines()
    assert lines[1] == "Records: 300 → 230, with 30 in both."
    assert len(lines) <= 34


def test_logs_give_hyperparameters_and_scalars_that_differ(tmp_path):
    for name, rate, losses in (("a", 0.1, [3, 2, 1]), ("b", 0.2, [3, 2.5, 1.25])):
        start = events.event(0, *hparams_pb({"rate": rate, "layers": 2}, start_time_secs=1).value)
        curves = [*events.curve("loss", losses), *events.curve("steady", [1, 1])]
        events.write_runs(tmp_path / name, train=[start, *curves])
    result = wirebook.compare(tmp_path / "a", tmp_path / "b")
    assert [(each["path"], each["old"], each["new"]) for each in result["facts"]] == [
        ('hyperparameters["rate"]', 0.1, 0.2)
    ]
    [series] = result["series"]
    assert [series[key] for key in ("tag", "old", "new", "max_abs_error")] == ["loss", 1, 1.25, 0.5]
