"""However a file is divided, and whoever reads the parts, the result is that of one pass."""

import gzip
import json
import os
import pickle
import shutil
import tempfile
from contextlib import ExitStack, contextmanager, nullcontext
from fractions import Fraction
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import wirebook
from support.command_line import run
from support.documents import builtin_schema, encode
from support.examples import example, sequence_example
from support.protos import write
from wirebook.api.workers import assignments, cores, dividing
from wirebook_explorer.core.jobs import instant
from wirebook_explorer.framing import delimited
from wirebook_explorer.framing.tfrecord import frame
from wirebook_explorer.rows.statistics.distribution import Distribution

SCHEMA = assignments.packed(builtin_schema())


class Deferred:
    """A team that works in this process, on nothing but what it is sent."""

    size = 2

    def __init__(self):
        self.sent, self.reports = [], []

    def submit(self, assignment):
        self.sent.append(assignment)
        return assignment

    def report(self, assignment, progress):
        self.reports.append(pickle.dumps(assignments.carry_out(SCHEMA, assignment)))
        return instant(pickle.loads(self.reports[-1]))


@contextmanager
def divided(size, team=None):
    """Yields whether each partition came from a worker."""
    taken, join = [], dividing._Joiner.join

    def noting(*arguments):
        for item in (steps := join(*arguments)):
            try:
                yield item
            except GeneratorExit:
                steps.close()
                raise
            taken.extend([item.is_taken] if hasattr(item, "is_taken") else [])

    with ExitStack() as stack:
        stack.enter_context(
            patch.multiple(dividing, PARTITION_BYTES=size, ROW_PARTITION_BYTES=size)
        )
        stack.enter_context(patch.object(dividing._Joiner, "join", noting))
        stack.enter_context(patch("wirebook.cli.inputs.load_schemas", lambda _: builtin_schema()))
        if team != "processes":
            stack.enter_context(patch.object(cores.Cores, "team", lambda *_: nullcontext(team)))
        else:
            stack.enter_context(
                patch.multiple(cores, SMALLEST_SPREAD_BYTES=0, usable_cores=lambda: 2)
            )
        yield taken


def outcome(path, command, *options):
    output = Path(path).parent / "out"
    result = run(command, path, *(each.replace("OUT", str(output)) for each in options))
    saved = [(each.read_bytes(), each.unlink()) for each in output.parent.glob("out*")]
    return result.exit_code, result.stdout, result.stderr, saved


def assert_alike(path, size, *commands, team=Deferred):
    """Returns whether each partition came from a worker."""
    every = []
    for command in commands:
        with divided(2**40):
            whole = outcome(path, *command)
        with divided(size, team()) as taken:
            assert outcome(path, *command) == whole, command
        every += taken
    return every


def plain(n):
    return example(id=n, label=n % 3, x=n / 7, words=[b"w%d" % k for k in range(n % 3)])


def event(step):
    return encode(
        "tensorflow.Event", f'wall_time: 1.5 step: {step} summary {{ value {{ tag: "t" }} }}'
    )


def flipped(data, index):
    return data[:index] + bytes([data[index] ^ 0x40]) + data[index + 1 :]


def pieces(sound):
    """Some bytes of a file, given their position among its pieces."""
    odd = [
        lambda n: frame(sound(1)),
        lambda n: frame(b""),
        lambda n: frame(sound(n) + b"\xf8\x07\x01"),  # An unknown field, which is said once.
        lambda n: frame(sound(n)[:-3]),
        lambda n: frame(sound(n) + b"\xf2\x07\xc8\x01" + (frame(b"\n\0\n\0") * 10)),
        lambda n: flipped(frame(sound(n)), 2),
        lambda n: flipped(frame(sound(n)), 14),
        lambda n: frame(sound(n))[:-9],
        lambda n: bytes(150),
    ]
    return st.lists(st.sampled_from([lambda n: frame(sound(n))] * 9 + odd), min_size=5, max_size=40)


QUESTIONS = [
    ("inspect", "--json"),
    ("stats", "--json"),
    ("stats", "--json", "--where", "_record % 3 == 1", "--by", "_record // 9"),
    ("query",),
    ("query", "--where", "_record % 2", "--select", "_record", "--select", "_size - _file"),
    ("query", "--where", "_size % 2", "-o", "OUT.csv"),
    ("query", "--where", "_size > 20", "-o", "OUT.tfrecord"),
]


@pytest.mark.parametrize(
    ("sound", "name"), [(plain, "a.tfrecord"), (event, "events.out.tfevents.1.a")]
)
@settings(max_examples=12)
@given(data=st.data())
def test_any_division_of_any_file_gives_the_result_of_one_pass(sound, name, data):
    makers = [lambda n: frame(sound(n))] * 12 + data.draw(pieces(sound))
    size = data.draw(st.integers(40, 600))
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, name)
        path.write_bytes(b"".join(make(n) for n, make in enumerate(makers)))
        questions = data.draw(st.permutations(QUESTIONS))[:3]
        assert_alike(path, size, *questions)
        limited = ("query", "--where", "_size % 2", "--limit", str(data.draw(st.integers(0, 20))))
        with divided(2**40):
            whole = outcome(path, *limited)
        with divided(size):
            alone = outcome(path, *limited)
        with divided(size, Deferred()):
            assert outcome(path, *limited) == alone
        assert alone[1] == whole[1]


def records(count, make=plain):
    return b"".join(frame(make(n)) for n in range(count))


@pytest.fixture
def path(tmp_path):
    return tmp_path / "data" / "a.tfrecord"


def saved(path, data):
    write(path.parent, {path.name: data})
    return path


def test_every_part_of_a_sound_file_comes_from_a_worker_process(path):
    taken = assert_alike(saved(path, records(300)), 5000, *QUESTIONS, team=lambda: "processes")
    assert len(taken) > 30 and all(taken)


@pytest.mark.heavy
def test_a_cut_at_any_byte_around_damage_changes_nothing(path):
    hole = flipped(frame(plain(1)), 20) + bytes(20) + frame(plain(2))[:30]
    before = records(12)
    data = before + hole + frame(plain(3) + b"\xf8\x07\x01") + records(3)
    document = wirebook.open(saved(path, data))
    expected = document.problems, document.summary
    assert len(expected[0]) >= 2
    for cut in range(len(before) - 20, len(before) + len(hole) + 20):
        extents = [dividing.Extent(0, cut), dividing.Extent(cut, None)]
        with divided(1, Deferred()), patch.object(dividing, "_extents", lambda *_, e=extents: e):
            found = json.loads(run("inspect", path, "--json").stdout)
        assert [wirebook.Problem(**each) for each in found["problems"]] == expected[0]
        assert (found["records"], found["summary"]) == (16, expected[1])


@pytest.mark.parametrize(("inner", "is_seen_through"), [(20, True), (6000, False)])
def test_frames_inside_a_record_are_never_taken_for_records(path, inner, is_seen_through):
    nested = example(id=-1, file=records(inner, lambda n: example(id=7)))
    data = records(12) + (frame(nested) + records(40)) * 3
    taken = assert_alike(saved(path, data), len(data) // 5, *QUESTIONS[:4])
    assert all(taken) == is_seen_through
    with divided(len(data) // 5, Deferred()):
        assert json.loads(run("stats", path, "--json").stdout)["rows"] == 12 + 3 * 41


def test_problems_past_the_listed_ones_are_counted_exactly(path):
    faulty = records(330, lambda n: plain(n)[:-2]) + flipped(frame(b"abc"), 13) * 330
    saved(path, records(400) + faulty * 2 + records(2))
    assert all(assert_alike(path, path.stat().st_size // 5, ("inspect", "--json"), ("stats",)))
    assert "560 more of this kind" in run("inspect", path, "--json").stdout


def test_reading_gives_up_after_the_same_number_of_gaps(path):
    saved(path, records(40) + (flipped(frame(b"abc"), 13) + records(1)) * 50)
    with (
        patch("wirebook_explorer.framing.records.MAX_GAPS", 20),
        patch.object(dividing, "MAX_GAPS", 20),
    ):
        assert_alike(path, 500, *QUESTIONS[:5])
        assert "damaged in 20 places" in run("inspect", path).stdout


def test_what_a_late_record_teaches_applies_to_all(path):
    late = frame(example(id=[1, 2], new=b"a")) + frame(sequence_example({"id": 5}, steps=[1, 2]))
    saved(path, records(1500) + late + records(200))
    listed = ("query", "--where", "id == [5] or has(new)", "--select", "id")
    assert_alike(path, 30_000, *QUESTIONS[:2], QUESTIONS[3], listed)
    with divided(30_000, Deferred()):
        assert (
            outcome(path, *listed)[1].split() == ['{"id":[5]}', '{"id":[1,2]}'] + ['{"id":[5]}'] * 2
        )


def test_what_cannot_be_divided_is_one_task(path):
    rows = [plain(n) for n in range(200)]
    files = {"a-0.gz": gzip.compress(records(200)), "a-1.gz": gzip.compress(records(100))[:-30]}
    write(path.parent, files | {"lengths": b"".join(map(delimited.frame, rows))})
    assert assert_alike(path.parent / "a-*", 500, *QUESTIONS[:2]) == [True] * 4
    assert assert_alike(path.parent / "lengths", 500, *QUESTIONS[:2]) == [True] * 2
    assert_alike(path.parent / "a-*", 500, *QUESTIONS[2:])


@pytest.mark.parametrize(
    ("kind", "taken"), [("tar", [True] * 4), ("zip", [True]), ("gztar", [False])]
)
def test_members_of_archives_are_sent_if_they_can_be_reached(path, tmp_path, kind, taken):
    size = saved(path, records(200)).stat().st_size
    archive = shutil.make_archive(tmp_path / "packed", kind, path.parent)
    assert assert_alike(archive, size // 4 + 1, ("stats", "--json")) == taken


@pytest.mark.parametrize("make", [plain, event])
def test_a_limit_stops_the_reading_early(path, make):
    saved(path, records(3000, make) + b"damage")
    for limit, most_sent in ((3, 0), (100, 14)):
        with divided(2000, team := Deferred()):
            status, rows, *_ = outcome(path, "query", "--limit", str(limit))
        assert (status, len(rows.splitlines())) == (0, limit)
        assert len(team.sent) <= most_sent


def test_an_answer_too_large_to_hold_is_written_as_it_is_read(path):
    with patch("wirebook_explorer.rows.queries.kept._MOST_HELD_BYTES", 500):
        assert not any(assert_alike(saved(path, records(200, event)), 4000, ("query",)))


def test_a_mistake_met_by_a_worker_is_reported_as_usual(path):
    command = ("query", "--where", "id > 150 and len('a' * 10 ** 12)")
    assert_alike(saved(path, records(200)), 2000, command)
    assert outcome(path, *command)[0] == 2


def test_a_worker_that_dies_costs_only_time(path):
    saved(path, records(300))
    with patch.object(cores, "carry_out", lambda *_: os._exit(1)):
        assert not any(assert_alike(path, 5000, ("stats", "--json"), team=lambda: "processes"))


def test_estimates_do_not_depend_on_the_workers(path):
    saved(path, records(2000, lambda n: example(x=[float(n * k % 9973) for k in range(40)])))
    with patch("wirebook_explorer.rows.statistics.tables.MAX_EXACT_VALUES", 600):
        with divided(50_000, Deferred()):
            spread = json.loads(run("stats", path, "--json").stdout)
        with divided(50_000):
            assert wirebook.open(path).stats() == spread
    assert "top" in spread["columns"]["x"]["estimated"]


@given(st.lists(st.floats(allow_nan=False, allow_infinity=False), min_size=1))
def test_a_mean_is_rounded_only_once(values):
    distribution = Distribution()
    for half in (values[::2], values[1::2]):
        distribution.add(*np.unique(np.array(half) + 0.0, return_counts=True), room=64)
    assert distribution.mean == float(sum(map(Fraction, values)) / len(values))
