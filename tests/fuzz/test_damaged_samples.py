"""Every sample, cut and corrupted: a result or a located problem, and what came before survives."""

import os
from bisect import bisect_right
from random import Random

import pytest
from google.protobuf.message import DecodeError

from support.documents import analysed, official
from support.samples import builtin_samples
from support.sessions import Page
from wirebook_explorer.core.jobs import Progress, finish
from wirebook_explorer.core.problems import Problem, Problems
from wirebook_explorer.core.source import BytesSource
from wirebook_explorer.export.printing import printed
from wirebook_explorer.framing.tfrecord import TFRecordStream
from wirebook_explorer.identify.files import MessageFile, StreamFile, TableFile
from wirebook_explorer.tree import root_item, walk
from wirebook_explorer.wire.scan import END, START, is_cut, scan
from wirebook_explorer.wire.validate import Validator

SMALL_FILE = 1500
"""Up to this size every cut is analysed. Above it, every cut still goes through the parser."""
IS_EXHAUSTIVE = bool(os.environ.get("WIREBOOK_EVERY_CUT"))
CUTS_AT_THE_START, CUTS_ELSEWHERE = 200, 200
BYTES_TO_MISTAKE_NO_FORMAT, BYTES_TO_KEEP_THE_FORMAT = 100, 500
"""How many must be whole before the damage."""
CHANGES_PER_FILE, HOLES_PER_FILE = 100, 30
LOOKS_PER_FILE = 12
"""How many of the damaged copies also have every view drawn."""
WHOLE_FILE_CODES = {"empty", "not-protobuf", "unrecognised", "missing-file"}
FILES = [(id, name) for id, sample in builtin_samples().items() for name in sample.files]
LARGE_FILES = [
    (id, name)
    for id, name in FILES
    if len(builtin_samples()[id].files[name]) > SMALL_FILE and ".data-" not in name
]


def pieces(file):
    """Its whole top-level fields or intact records, as `(start, end)`."""
    source = file.source
    if not isinstance(file, StreamFile):
        return [(s[START], s[END]) for s in scan(source, 0, source.size)[0] if not is_cut(s)]
    return [(place.start, place.end) for place in map(file.stream.place, range(file.stream.count))]


def damaged_copies(data, random):
    """Each with the offset of its first changed byte."""
    lengths = range(len(data))
    if len(data) > SMALL_FILE and not IS_EXHAUSTIVE:
        lengths = [*lengths[:CUTS_AT_THE_START], *random.sample(lengths, CUTS_ELSEWHERE)]
    for length in lengths:
        yield length, data[:length]
    for _ in range(CHANGES_PER_FILE):
        copy, offset = bytearray(data), random.randrange(len(data))
        for position in (offset, *random.choices(range(offset, len(data)), k=random.randrange(3))):
            copy[position] ^= random.choice([1 << random.randrange(8), random.randrange(1, 256)])
        yield offset, bytes(copy)
    for _ in range(HOLES_PER_FILE):
        offset = random.randrange(len(data))
        lost = data[offset : offset + random.choice([16, 100, 512])]
        yield offset, data[:offset] + bytes(len(lost)) + data[offset + len(lost) :]


@pytest.mark.parametrize(("id", "name"), FILES)
def test_damage_never_raises_and_loses_nothing_before_it(id, name):
    sample, random = builtin_samples()[id], Random(id + name)
    clean = analysed(sample.files).folder.file(name)
    is_bare = clean.message and not clean.layers
    whole = pieces(clean) if is_bare or clean.layers == ["tfrecord"] else []
    copies = list(damaged_copies(sample.files[name], random))
    for offset, copy in copies:
        files = (
            {name: copy}
            if clean.message and not isinstance(clean, TableFile)
            else sample.files | {name: copy}
        )
        document = analysed(files)
        for problem in document.problems:
            is_located = problem.offset is not None or problem.line
            assert is_located or problem.code in WHOLE_FILE_CODES or problem.severity != "error"
        if offset >= BYTES_TO_MISTAKE_NO_FORMAT and clean.format:
            format = document.folder.file(name).format
            assert format is clean.format or (not format and offset < BYTES_TO_KEEP_THE_FORMAT)
        if random.randrange(len(copies)) < LOOKS_PER_FILE:
            look_at_everything(files, document)
        if not whole:
            continue
        # Too little may be left to recognise, but then it must read when its type is given.
        if (document.file.message, document.file.layers) != (clean.message, clean.layers):
            document = analysed(files, clean.message.full_name, layers=clean.layers or "none")
        if before := [piece for piece in whole if piece[1] <= offset]:
            assert pieces(document.file)[: len(before)] == before
        if is_bare and is_rejected(clean.message.full_name, copy):
            assert document.problems or document.file.layers, offset


@pytest.mark.parametrize(("id", "name"), LARGE_FILES)
def test_every_cut_of_a_large_sample_is_located_by_its_parser(id, name):
    data = builtin_samples()[id].files[name]
    clean = analysed({name: data}).file
    whole = pieces(clean)
    ends = [0, *(end for _, end in whole)]
    for length in range(1, len(data)):
        count, start = bisect_right(ends, length) - 1, 0
        if isinstance(clean, StreamFile):
            # Records stand alone, so two before the cut test as much as all of them would.
            start = ends[max(count - 2, 0)]
            stream = TFRecordStream(BytesSource(data[start:length]))
            finish(stream.index())
            problems = stream.problems
            assert stream.count == min(count, 2)
        else:
            source, problems = BytesSource(data[:length]), Problems()
            finish(Validator(source, problems).check(clean.message, 0, length))
            assert pieces(MessageFile(stored=source, source=source)) == whole[:count]
        # The tag of a graph's node is a newline, and on its own is taken for a stray one.
        is_newline = data[ends[count] : length] == b"\n" and not isinstance(clean, StreamFile)
        expected = [("trailing-bytes" if is_newline else "truncated", ends[count] - start)]
        assert [(p.code, p.offset) for p in problems] == expected * (ends[count] < length)


def look_at_everything(files, document):
    document.summary()
    for to in ("json", "text"):
        assert all(
            isinstance(piece, bytes | Progress | Problem) for piece in printed(document.files, to)
        )
    for _, item in walk(root_item(document.file, document.lens)):
        assert isinstance(item.value, str)
    page = Page(files)
    assert list(page.visit([page.document, page.call(page.document, "analyse")]))


def is_rejected(message, data):
    try:
        official(message).FromString(data)
    except DecodeError:
        return True
    return False
