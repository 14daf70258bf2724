"""gRPC bodies and length-delimited streams resume after damage, and invent no record."""

from itertools import accumulate
from random import Random

import pytest

from support.documents import analysed, encode
from support.wire import sized, varint
from wirebook_explorer.framing import delimited, grpc

COUNT = 40
EXAMPLE = """features {
  feature { key: "id" value { int64_list { value: [%d, 300] } } }
  feature { key: "name" value { bytes_list { value: "%s" } } }
}"""
PAYLOADS = {
    "tf-example": [
        encode("tensorflow.Example", EXAMPLE % (n, "ab" * 3 * n + "x")) for n in range(COUNT)
    ],
    "protobuf": [
        varint(30, n) + sized(31, sized(1, "name " * n), varint(2, 7)) for n in range(COUNT)
    ],
}

pytestmark = [
    pytest.mark.parametrize("framing", [delimited, grpc]),
    pytest.mark.parametrize("format", PAYLOADS),
]


def laid_out(framing, format):
    """The stream, and where each frame starts."""
    frames = [framing.frame(payload) for payload in PAYLOADS[format]]
    return b"".join(frames), [0, *accumulate(map(len, frames))]


def read(data, format, framing=None):
    """A stream that is damaged near its start is not recognised, so it is named with `framing`."""
    choices = {"as_": format, "layers": framing.__name__.rpartition(".")[2]} if framing else {}
    document = analysed(data, **choices)
    assert document.file.format_id == format
    stream = document.file.stream
    return [data[slice(*stream.payload(n))] for n in range(stream.count)], document.problems


@pytest.mark.parametrize("record", [0, 1, 20, COUNT - 4])
@pytest.mark.parametrize("change", [-3, 5, 64])
def test_a_wrong_length_loses_only_its_own_record(framing, format, record, change):
    data, starts = laid_out(framing, format)
    payload = PAYLOADS[format][record]
    header = framing.frame(bytes(len(payload) + change))[: -len(payload) - change]
    data = data[: starts[record]] + header + payload + data[starts[record + 1] :]
    found, [problem] = read(data, format, framing if record < 3 else None)
    assert found == [other for other in PAYLOADS[format] if other is not payload]
    assert (problem.code, problem.offset) == ("bad-length", starts[record])
    assert f"{len(header + payload)} bytes are skipped" in problem.message


@pytest.mark.parametrize("record", [0, 3, 20])
def test_a_hole_is_not_read_as_empty_messages(framing, format, record):
    data, starts = laid_out(framing, format)
    start, end = starts[record], starts[record + 5] + 9
    found, [problem] = read(
        data[:start] + bytes(end - start) + data[end:], format, None if record else framing
    )
    assert found == PAYLOADS[format][:record] + PAYLOADS[format][record + 6 :]
    assert (problem.code, problem.offset) == ("zero-filled", start)
    assert f"resumes at offset {starts[record + 6]:,}" in problem.message


def test_a_damaged_message_with_the_right_length_stays_a_record(framing, format):
    data, starts = laid_out(framing, format)
    first_tag = starts[21] - len(PAYLOADS[format][20])
    found, [problem] = read(data[:first_tag] + b"\x0f" + data[first_tag + 1 :], format)
    assert (len(found), problem.code, problem.offset) == (COUNT, "bad-tag", first_tag)


@pytest.mark.parametrize(("count", "warnings"), [(10, 0), (100, 1)])
def test_empty_messages_among_others_are_records(framing, format, count, warnings):
    payloads = [*PAYLOADS[format][:20], *[b""] * count, *PAYLOADS[format][20:], b""]
    found, problems = read(b"".join(map(framing.frame, payloads)), format)
    assert found == payloads
    assert [(p.severity, p.code) for p in problems] == [("warning", "zero-filled")] * warnings


def test_padding_is_not_read_as_empty_messages(framing, format):
    data, _ = laid_out(framing, format)
    found, [problem] = read(data + bytes(512), format)
    assert (found, problem.code, problem.offset) == (PAYLOADS[format], "zero-filled", len(data))


def test_records_well_away_from_random_damage_survive(framing, format):
    (data, starts), random = laid_out(framing, format), Random(format)
    for _ in range(60):
        offset, size = random.randrange(starts[-5]), random.choice([1, 1, 8, 200])
        patch = random.choice([bytes(size), random.randbytes(size), b""])
        found, _ = read(
            data[:offset] + patch + data[offset + size :],
            format,
            framing if offset < starts[3] else None,
        )
        before = [p for p, end in zip(PAYLOADS[format], starts[1:], strict=True) if end <= offset]
        after = [p for p, at in zip(PAYLOADS[format], starts, strict=False) if at > offset + 500]
        assert found[: len(before)] == before
        assert len(after) < 3 or found[-len(after) :] == after
        assert sum(payload not in PAYLOADS[format] for payload in found if payload) <= 3
