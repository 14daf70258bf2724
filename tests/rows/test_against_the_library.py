"""Answers equal those of plain Python over the official library's messages."""

import json
import math
from collections import Counter, defaultdict
from contextlib import nullcontext
from fractions import Fraction
from random import Random

import pytest
from google.protobuf import json_format

import wirebook
from support import shared
from support.command_line import run
from support.documents import official, opened
from support.protos import write
from support.random_messages import fill
from support.random_questions import answer, condition, is_map, leaves, schema_text
from support.rows import one_by_one
from wirebook.api.schemas import SchemaChoice, load_schemas
from wirebook_explorer.framing.delimited import frame

SEEDS = range(8)


@pytest.fixture(scope="module")
def protos(tmp_path_factory):
    texts = {f"s{n}.proto": schema_text(Random(n), f"s{n}", f"proto{2 + n % 2}") for n in SEEDS}
    return write(tmp_path_factory.mktemp("random"), texts)


def stream(protos, seed):
    """Every fifth message is two that merge, which the fast reader leaves to the general one."""
    random, name = Random(seed), f"s{seed}.M0"
    type = official(name, load_schemas(SchemaChoice(protos, (), False)))
    payloads = [
        b"".join(fill(type(), random).SerializeToString() for _ in range(1 + (n % 5 == 4)))
        for n in range(40)
    ]
    data = b"".join(map(frame, payloads))
    document = wirebook.open(data, protos, name, layers="delimited")
    return random, document, list(map(type.FromString, payloads))


def assert_statistics(found, rows):
    """`rows` has each row's values as pairs of column and value."""
    values, having = defaultdict(list), Counter()
    for row in rows:
        having.update({name for name, _ in row})
        for name, value in row:
            values[name].append(value)
    assert found["rows"] == len(rows)
    assert {name for name, column in found["columns"].items() if column["count"]} == set(values)
    for name, every in values.items():
        column = found["columns"][name]
        finite = [v for v in every if not isinstance(v, float) or math.isfinite(v)]
        numbers = [v for v in finite if type(v) in (int, float)]
        assert (column["count"], column["missing"]) == (len(every), len(rows) - having[name]), name
        assert (column["min"], column["max"]) == (
            min(numbers, default=None),
            max(numbers, default=None),
        )
        if numbers:
            mean, size = sum(map(Fraction, numbers)) / len(numbers), max(map(abs, numbers))
            assert column["mean"] == pytest.approx(float(mean), abs=size * 1e-12), name
        if "distinct" not in column["estimated"]:
            counts = Counter(finite)
            assert column["distinct"] == len(counts), name
            assert [n for _, n in column["top"]] == [n for _, n in counts.most_common(20)], name
            assert all(counts[v] == n for v, n in column["top"] if not isinstance(v, dict)), name


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("seed", SEEDS)
def test_random_filters(protos, seed):
    random, document, messages = stream(protos, seed)
    conditions = [condition(random, messages[0].DESCRIPTOR) for _ in range(60)]
    rows, splits = list(document.query(select=conditions)), 0
    for index, where in enumerate(conditions):
        expected = [n for n, message in enumerate(messages) if answer(where, message)]
        assert [n for n, row in enumerate(rows) if row[where]] == expected, where
        if index < 3:
            assert [row["_record"] for row in document.query(where, "_record")] == expected, where
        splits += 0 < len(expected) < len(messages)
    assert splits >= 25


@pytest.mark.parametrize("seed", SEEDS)
def test_random_statistics_and_their_bars(protos, seed):
    random, document, messages = stream(protos, seed)
    rows = [list(leaves(message)) for message in messages]
    found = document.stats()
    assert_statistics(found, rows)
    where = condition(random, messages[0].DESCRIPTOR)
    for group in document.stats(by=f"not not {where}")["groups"]:
        is_in = [bool(answer(where, message)) == group["value"] for message in messages]
        assert_statistics(group, [row for row, kept in zip(rows, is_in, strict=True) if kept])
    columns = [each for each in found["columns"].values() if each["count"]]
    bars = [(not c["lengths"], *bar) for c in columns[:30] for bar in c["histogram"]["bars"]]
    kept = list(document.query(select=[test for *_, test in bars]))
    for is_single, _, count, test in bars:
        rows_kept = sum(bool(row[test]) for row in kept)
        assert rows_kept == count if is_single else min(count, 1) <= rows_kept <= count, test


@pytest.mark.parametrize("seed", SEEDS)
def test_random_rows_inside_records(protos, seed):
    random, document, messages = stream(protos, seed)
    rows, path = messages, []
    for _ in range(2):
        inner = [f for f in rows[0].DESCRIPTOR.fields if f.message_type and not is_map(f)]
        if inner:
            path.append((field := random.choice(inner)).name)
            held = (
                getattr(r, field.name) for r in rows if field.is_repeated or r.HasField(field.name)
            )
            rows = [each for some in held for each in (some if field.is_repeated else [some])]
    where = condition(random, rows[0].DESCRIPTOR)
    found = document.query(select=where, rows=".".join(path))
    assert [bool(row[where]) for row in found] == [bool(answer(where, row)) for row in rows]
    assert_statistics(document.stats(rows=".".join(path)), [list(leaves(row)) for row in rows])


def features(message):
    maps = message.features if hasattr(message, "features") else message.context
    found = [(name, each) for name, each in maps.feature.items()]
    if hasattr(message, "feature_lists"):
        lists = message.feature_lists.feature_list.items()
        found += [(name, step) for name, steps in lists for step in steps.feature]
    for name, feature in found:
        if kind := feature.WhichOneof("kind"):
            for _, value in leaves(getattr(feature, kind)):
                yield name, value


def official_records(path):
    document = opened(path)
    type = official(document.file.message.full_name)
    located = [each for each in document.file.messages() if hasattr(each, "source")]
    return [type.FromString(m.source.read(m.start, m.end - m.start)) for m in located]


@pytest.mark.parametrize("reading", [nullcontext, one_by_one])
@pytest.mark.parametrize("name", shared.corpus_paths("tfrecord"))
def test_data_sets_of_the_corpus(corpus, name, reading, tmp_path):
    path = corpus / name
    for suffix in (".jsonl", ".csv") if opened(path).file.message else ():
        with reading():
            assert run("query", path, "-o", tmp_path / f"ours{suffix}").exit_code == 0
        run("export", path, "records", "-o", tmp_path / f"all{suffix}")
        assert (tmp_path / f"ours{suffix}").read_text() == (tmp_path / f"all{suffix}").read_text()
    if not opened(path).file.message:
        assert run("query", path).stdout == run("decode", path).stdout != ""
        return
    rows = [list(features(message)) for message in official_records(path)]
    with reading():
        found = wirebook.open(path).stats()
    for column, facts in found["columns"].items():
        values = [value for row in rows for key, value in row if key == column]
        assert (facts["count"], facts["distinct"]) == (
            len(values),
            pytest.approx(len(set(values)), rel=0.05),
        )
        if values and not isinstance(values[0], bytes):
            assert (facts["min"], facts["max"]) == (min(values), max(values))


@pytest.mark.parametrize("name", shared.corpus_paths("onnx-model", "tf-graphdef"))
def test_nodes_of_the_corpus(corpus, name):
    if (corpus / name).is_dir():
        pytest.skip("it has several files")
    [model] = official_records(corpus / name)
    is_onnx = hasattr(model, "graph")
    nodes, path, op = (
        (model.graph.node, "graph.node", "op_type") if is_onnx else (model.node, "node", "op")
    )
    where = f'len(input) > 1 and not {op}.startswith("A")'
    document = wirebook.open(corpus / name)
    found = document.query(where, ["name", "input"], rows=path)
    assert list(found) == [{"name": n.name, "input": n.input} for n in nodes if answer(where, n)]
    groups = document.stats(by=op, rows=path)["groups"]
    assert {g["value"]: g["rows"] for g in groups} == Counter(getattr(n, op) for n in nodes)


@pytest.mark.parametrize("name", shared.corpus_paths("tf-events"))
def test_events_of_the_corpus(corpus, name):
    where = 'step % 2 == 0 and any("loss" in v.tag or has(v.histo) for v in summary.value)'
    kept = [event for event in official_records(corpus / name) if answer(where, event)]
    printed = run("query", corpus / name, "--where", where).stdout.splitlines()
    ours = [json_format.ParseDict(json.loads(line), type(kept[0])()) for line in printed]
    assert ours == kept
