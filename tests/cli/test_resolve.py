"""`decode --resolve`, and the warning about a reference that leads nowhere."""

import json

import pytest
from google.protobuf import json_format, text_format

import wirebook
from support import declared
from support.command_line import inspect, run
from support.declared import FOLDER, PROFILE, encoded, packet
from support.documents import official
from wirebook_explorer.core.varint import encode_varint


def decode(data, *options, schemas=FOLDER):
    return run("decode", "-", "--schemas", schemas, *options, input=data)


def resolved(text, message="prof.Profile", schemas=FOLDER):
    result = decode(encoded(text, message), "--resolve", "--as", message, schemas=schemas)
    assert result.exit_code == 0, result.output
    return json.loads(result.stdout)


def test_references_print_as_their_targets():
    profile = resolved(PROFILE)
    assert profile["samples"][0] == {
        "stack": ["work (app.go)", "main (app.go)"],
        "thread": {"name": "ui"},
        "spent": "1.5 ms",
    }
    assert profile["functions"] == [
        {"id": "9", "name": "main", "file": "app.go"},
        {"id": "7", "name": "work", "file": "app.go", "caller": "main (app.go)"},
    ]
    assert profile["started"] == "2021-09-22T12:32:48.845909Z"


def test_plain_decode_stays_protojson():
    data = encoded(PROFILE + packet("POSITION", encoded("latitude: 5", "prof.Position")))
    message = official("prof.Profile", declared.schema()).FromString(data)
    assert json.loads(decode(data).stdout) == json_format.MessageToDict(message)


def test_text_format_keeps_the_stored_values_and_explains_them_in_comments():
    data = encoded(PROFILE + packet("POSITION", encoded("latitude: 515074000", "prof.Position")))
    text = decode(data, "--resolve", "--to", "text").stdout
    assert 'name: 1  # "main"\n' in text
    assert "stack: 7  # work (app.go)\n" in text
    assert "# latitude: 51.5074°\n" in text
    message = official("prof.Profile", declared.schema())
    assert text_format.Parse(text, message()) == message.FromString(data)


def test_an_unwritten_zero_and_a_map_value_refer_too():
    text = 'samples {} threads { key: 0 value { name: "idle" } } thread_of { key: "a" value: 0 }'
    profile = resolved(text)
    assert profile["samples"][0]["thread"] == profile["threadOf"]["a"] == {"name": "idle"}


def test_none_is_null_and_does_not_dangle():
    assert resolved("samples { stack: [0] }")["samples"] == [{"stack": [None]}]
    assert (
        inspect("-", "--schemas", FOLDER, input=encoded('samples { stack: [0] } strings: ""'))[1][
            "problems"
        ]
        == []
    )


def test_cycles_end(tmp_path):
    threads = "".join(f"threads {{ key: {n} value {{ parent: {3 - n} }} }}" for n in (1, 2))
    assert resolved(threads)["threads"]["1"] == {"parent": {"parent": "1"}}
    schemas = declared.edited(tmp_path / "s", ("{name} ({file})", "{name} < {caller}"))
    ring = "functions { id: 1 name: 1 caller: 2 } functions { id: 2 name: 2 caller: 1 }"
    ring += 'strings: ["", "a", "b"]'
    assert resolved(ring, schemas=schemas)["functions"][0]["caller"] == "b < a < b < 1"
    chain = "".join(f"functions {{ id: {n} caller: {n + 1} }}" for n in range(1, 500))
    assert resolved(chain + 'strings: ""', schemas=schemas)["functions"][0]["caller"].endswith("…")


def test_a_sibling_chooses_the_payloads_message():
    position = encoded("latitude: 515074000", "prof.Position")
    packets = [packet("POSITION", position), packet("RAW", position), packet("SAMPLE", b"\x08\x09")]
    assert [each["payload"] for each in resolved(PROFILE + "".join(packets))["packets"]] == [
        {"latitude": "51.5074°"},
        "DdBnsx4=",
        {"stack": ["main (app.go)"]},
    ]
    document = wirebook.open(encoded(PROFILE + packets[0]), FOLDER)
    assert document.get("packets[0].payload.latitude") == 515074000


def test_a_payload_that_is_not_its_message_stays_bytes():
    result = decode(encoded(PROFILE + packet("POSITION", b"\x0d\x01")), "--resolve")
    assert json.loads(result.stdout)["packets"][0]["payload"] == "DQE="
    assert "not a sound Position" in result.stderr


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("latitude: -1", "-0.0000001°"),
        ("ratio: 7", 0.07),
        ("size: 1536", "1.54 kB (1536)"),
        ("size: 12", "12 bytes"),
        ("flags: -1", "0xffffffff"),
        (r'trace: "\001\253"', "01ab"),
        ('id: "0123456789abcdef"', "30313233-3435-3637-3839-616263646566"),
        ('id: "short"', "c2hvcnQ="),
        (r'address: "\300\000\002\001"', "192.0.2.1"),
        ('address: "' + r"\000" * 15 + r'\001"', "::1"),
        ("gateway: 3221225985", "192.0.2.1"),
        ('note: "café"', "café"),
        (r'note: "\377"', "/w=="),
        ("seen: 1700000000.25", "2023-11-14T22:13:20.250Z"),
        ("seen: -0.5", "1969-12-31T23:59:59.500Z"),
        ("seen: 1e300", 1e300),
        ("seen: nan", "NaN"),
    ],
)
def test_notations(text, expected):
    assert list(resolved(text, "prof.Position").values()) == [expected]


@pytest.mark.parametrize(
    ("microseconds", "expected"),
    [
        (1, "1 µs"),
        (-2_500_000, "-2.5 s"),
        (9_000_000_001, "2 h 30 min 0.000001 s"),
        (864 * 10**8, "1 d"),
    ],
)
def test_durations_keep_every_digit(microseconds, expected):
    assert resolved(f"spent: {microseconds}", "prof.Sample") == {"spent": expected}


@pytest.mark.parametrize(
    ("text", "path", "reason"),
    [
        ("functions { id: 1 name: 4 }", "functions[2].name", "it is 4, and strings has 4 elements"),
        ("functions { id: 1 name: -1 }", "functions[2].name", "it is -1"),
        (
            "samples { stack: [9, 8] thread: 5 }",
            "samples[2].stack",
            "no element of functions has the id 8",
        ),
        ('thread_of { key: "a" value: 6 }', 'thread_of["a"].value', "threads has no key 6"),
        (packet("SAMPLE", b"\x10\x06"), "packets[0].payload.thread", "threads has no key 6"),
        (
            r'extra { type_url: "x/prof.Sample" value: "\020\006" }',
            "extra.value.thread",
            "key 6",
        ),
    ],
)
def test_a_dangling_reference_is_a_warning(text, path, reason):
    status, report = inspect("-", "--schemas", FOLDER, input=encoded(PROFILE + text))
    [problem] = report["problems"]
    assert (status, problem["severity"], problem["code"]) == (0, "warning", "dangling-reference")
    assert (problem["path"], reason in problem["message"]) == (path, True)


def test_a_dangling_reference_keeps_its_number():
    assert resolved(PROFILE + "samples { stack: [8] }")["samples"][2] == {"stack": ["8"]}


def test_each_record_of_a_stream_has_its_own_tables():
    records = [encoded(f'functions {{ id: 1 name: 1 }} strings: ["", "f{n}"]') for n in range(40)]
    records[30] = encoded('functions { id: 1 name: 2 } strings: ["", "f"]')
    stream = b"".join(encode_varint(len(record)) + record for record in records)
    lines = decode(stream, "--resolve").stdout.splitlines()
    assert [json.loads(line)["functions"][0]["name"] for line in lines[29:32]] == [
        "f29",
        "2",
        "f31",
    ]
    problems = inspect("-", "--schemas", FOLDER, input=stream)[1]["problems"]
    assert [problem["path"] for problem in problems] == ["[30].functions[0].name"]


def test_what_a_cut_took_away_is_not_reported_again():
    data = encoded()
    problems = inspect(
        "-", "--schemas", FOLDER, "--as", "profile", input=data[: data.index(b"work")]
    )[1]["problems"]
    assert [problem["code"] for problem in problems] == ["truncated"]


def test_bytes_cannot_be_resolved():
    assert decode(encoded(), "--resolve", "--to", "bytes").exit_code == 2
