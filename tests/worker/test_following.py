"""Logs that grow on a server, and how much of a served file is read unasked."""

import json
from types import SimpleNamespace
from urllib.parse import parse_qsl, quote

import pytest
from tensorboard.compat.proto.event_pb2 import Event, SessionLog

from support.documents import builtin_schema
from support.events import NAME, curve, log, points, read
from support.examples import example, tfrecord
from wirebook_explorer.browser import served
from wirebook_explorer.browser.document_view import DocumentView
from wirebook_explorer.browser.schema_choice import open_with_best
from wirebook_explorer.browser.served import Heads, ServedSource
from wirebook_explorer.core.jobs import finish
from wirebook_explorer.core.problems import TransferError
from wirebook_explorer.framing.tfrecord import frame

A, B = f"a/{NAME}", f"b/{NAME}"


class Server:
    """The files, which a test changes, and the document that a page has open on them."""

    def __init__(self, files, item=None):
        self.files, self.sent, self.answers_left = files, 0, float("inf")
        heads, self.requests = Heads(self.fetch), 0
        sources = [ServedSource(each, self.fetch, heads) for each in self.listed()]
        self.item, options = item, {"isFolder": True, "item": item}
        self.document = finish(open_with_best(builtin_schema(), [], sources, options))
        self.view = DocumentView(self.document)
        self.status = finish(self.view.analyse(is_asked=False))

    def listed(self):
        return [
            {"name": name, "url": f"/file/{quote(name, '')}", "size": len(data), "isLive": True}
            for name, data in self.files.items()
        ]

    def fetch(self, file, *bounds):
        self.requests += 1
        self.answers_left -= 1
        if self.answers_left < 0:
            return json.dumps({"message": "The connection is lost."})
        if bounds:
            whole = self.files[json.loads(file)["name"]]
            data = b"".join(whole[a:b] for a, b in zip(bounds[::2], bounds[1::2], strict=True))
        else:
            heads = parse_qsl(json.loads(file)["url"].partition("?")[2])
            data = b"".join(self.files[name][: int(length)] for name, length in heads)
        self.sent += len(data)
        return SimpleNamespace(to_bytes=lambda: data)

    def follow(self):
        growth = self.view.follow(self.listed(), self.item)
        self.status = finish(self.view.analyse(is_asked=False))
        return growth

    def assert_as_if_read_afresh(self):
        afresh = read(self.files)
        assert points(self.document) == points(afresh)
        assert self.document.summary() == afresh.summary()
        assert self.document.record_count == afresh.record_count
        assert self.document.problems == afresh.problems


def records(*events):
    return b"".join(frame(event.SerializeToString()) for event in events)


@pytest.mark.parametrize("count", [3, 2000, 30_000])
def test_only_what_is_appended_is_read(count):
    server = Server({A: log(*curve("loss", range(count))), B: log(*curve("loss", [1]))})
    for step in range(count, count + 3):
        before, more = server.sent, records(*curve("loss", [0.5], [step]), *curve("new", [step]))
        server.files[A] += more
        assert server.follow() == "grown"
        assert server.sent - before < len(more) + 100
    server.assert_as_if_read_afresh()
    assert server.follow() == "same"


def test_a_log_that_comes_a_byte_at_a_time_is_never_damaged():
    # A record of 13 bytes starts with a carriage return, which alone would pass for an editor's.
    thirteen = Event(wall_time=1, step=2**14)
    assert thirteen.ByteSize() == 13
    whole = log(*curve("loss", [4, 3]), thirteen, *curve("loss", [2], [2]))
    server = Server({A: log(*curve("loss", [1]))})
    for size in range(1, len(whole) + 1):
        server.files[B] = whole[:size]
        assert server.follow() != "rewritten"
        assert server.document.problems == [], size
    server.assert_as_if_read_afresh()


def test_new_runs_and_new_files_of_a_run_join():
    server = Server({A: log(*curve("loss", [3, 2]))})
    server.files |= {B: log(*curve("loss", [9])), f"{A}.later": log(*curve("loss", [1], [2]))}
    assert server.follow() == "grown"
    assert server.document.summary()["runs"] == ["a", "b"]
    server.assert_as_if_read_afresh()


def test_a_log_that_is_opened_anywhere_in_its_writing_has_no_damage_and_is_read_on():
    whole = log(*curve("loss", [4]))
    for size in range(len(log()), len(whole)):
        server = Server({A: log(*curve("loss", [1])), B: whole[:size]})
        assert server.document.problems == [], size
        server.files[B] = whole
        assert server.follow() == "grown"
        server.assert_as_if_read_afresh()


def test_many_runs_take_few_round_trips_and_still_grow():
    server = Server({f"run {n:03}/{NAME}": log(*curve("loss", [n])) for n in range(300)})
    assert server.requests < 30
    server.files[f"run 200/{NAME}"] += records(*curve("loss", [1], [1]))
    server.follow()
    server.assert_as_if_read_afresh()


def test_a_chosen_run_is_joined_by_its_own_files_only():
    server = Server({A: log(*curve("loss", [3])), B: log(*curve("loss", [9]))}, item="a")
    server.files |= {f"{name}.later": log(*curve("loss", [1], [1])) for name in (A, B)}
    server.files[f"a/.{NAME}.Xy12ab"] = log(*curve("loss", [7]))
    server.follow()
    assert points(server.document, "run", "value") == [("a", 3), ("a", 1)]


@pytest.mark.parametrize("now", [log(), log(*curve("loss", [5, 5, 5])), None])
def test_a_log_that_is_cut_replaced_or_gone_must_be_opened_again(now):
    server = Server({A: log(*curve("loss", [3, 2])), B: log(*curve("loss", [9]))})
    server.files = {B: server.files[B]} | ({A: now} if now else {})
    assert server.view.follow(server.listed()) == "rewritten"


def test_damage_is_still_reported_and_what_follows_it_is_read():
    server = Server({A: log(*curve("loss", [3]))})
    server.files[A] += records(*curve("loss", [2], [1]))[:-5] + records(*curve("loss", [1], [2]))
    server.follow()
    assert [problem.code for problem in server.document.problems] == ["truncated"]
    server.files[A] += records(*curve("loss", [0], [3]))
    server.follow()
    server.assert_as_if_read_afresh()


def test_reading_goes_on_wherever_the_connection_dropped():
    start = Event(wall_time=1, session_log=SessionLog(status=SessionLog.START))
    more = records(start, *curve("loss", range(600), range(1, 601)), start)
    for answers in range(7):
        server = Server({A: log(*curve("loss", [3]))})
        board = finish(server.document.lens.overview())
        server.files |= {A: server.files[A] + more, B: log(*curve("loss", [9]))}
        server.answers_left = answers
        try:
            server.follow()
        except TransferError:
            server.answers_left = float("inf")
            server.follow()
        else:
            assert answers > 2
        server.assert_as_if_read_afresh()
        assert board.contents()["runs"] == ["a", "b"]


def test_a_large_stream_is_read_only_when_asked_but_a_log_at_once(monkeypatch):
    monkeypatch.setattr(served, "UNASKED_DOWNLOAD_BYTES", 2**16)
    data = tfrecord([example(image=bytes(2**16))]) * 400
    server = Server({"train.tfrecord": data})
    assert (server.status, server.document.is_analysed) == (None, False)
    assert server.sent < len(data) / 3
    assert finish(server.view.analyse(is_asked=True))["done"]
    assert server.document.record_count == 400
    assert Server({A: log(*curve("loss", range(5000)))}).status["done"]
