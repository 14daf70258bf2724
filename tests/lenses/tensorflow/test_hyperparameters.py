"""The Hyperparameters and Runs tabs, and tags that have no chart."""

import math

import pytest
from tensorboard import context
from tensorboard.backend.event_processing import data_provider, plugin_event_multiplexer
from tensorboard.compat.proto.summary_pb2 import Summary
from tensorboard.plugins import base_plugin
from tensorboard.plugins.hparams import api_pb2, backend_context, list_session_groups
from tensorboard.plugins.hparams import summary_v2 as hparams

from support.command_line import inspect, run
from support.documents import analysed, tab, texts
from support.events import curve, event, tensor, write_runs
from wirebook_explorer.core.jobs import finish


def trial(**values):
    summary = Summary.FromString(hparams.hparams_pb(values).SerializeToString())
    return [event(0, *summary.value)]


def results(folder):
    """By run and column, every metric that the tab shows."""
    table = tab(analysed(folder), "Hyperparameters")
    return {
        (row[0], column.title): text
        for row in texts(table)
        for column, text in zip(table.columns, row, strict=True)
        if text and column.note
    }


def tensorboards_results(folder):
    runs = plugin_event_multiplexer.EventMultiplexer().AddRunsFromDirectory(str(folder))
    runs.Reload()
    provider = data_provider.MultiplexerDataProvider(runs, str(folder))
    backend = backend_context.Context(base_plugin.TBContext(data_provider=provider))
    request = api_pb2.ListSessionGroupsRequest(
        allowed_statuses=api_pb2.Status.values(), slice_size=99
    )
    answer = list_session_groups.Handler(context.RequestContext(), backend, "", request).run()
    return {
        (session.name, f"{metric.name.group}/{metric.name.tag}".lstrip("/")): metric.value
        for group in answer.session_groups
        for session in group.sessions
        for metric in session.metric_values
    }


def test_many_and_nested_metrics_are_tensorboards(tmp_path):
    norms = [each for n in range(20) for each in curve(f"block_{n}/norm", [n])]
    runs = {
        "a": trial(rate=1) + norms + curve("loss", [9, 0.25]),
        "a/eval/test": curve("top_1", [0.5]),
        "a/again": trial(rate=2) + curve("loss", [3]),
        "b": trial(rate=3),
        "b/fold_1/validation": curve("loss", [4]),
        "no_session": curve("stray", [1]),
    }
    ours = {key: float(text) for key, text in results(write_runs(tmp_path, **runs)).items()}
    assert ours == pytest.approx(tensorboards_results(tmp_path))
    assert (len(ours), ours["a", "loss"], ours["a", "eval/test/top_1"]) == (24, 0.25, 0.5)


def test_figures_keep_their_digits_and_labels_stay_apart(tmp_path):
    runs = {
        "a": trial(rate=0.99999951) + curve("train/loss", [1234617]),
        "a/train": curve("loss", [0.99999951]),
        "b": trial(rate=1) + curve("tokens", [2**30]),
    }
    assert results(write_runs(tmp_path, **runs)) == {
        ("a", "train/loss"): "1234617",
        ("a", "loss in train"): "0.9999995",
        ("b", "tokens"): "1073741824",
    }
    assert texts(tab(analysed(tmp_path), "Hyperparameters"))[0][1] == "0.99999951"


def test_tags_without_a_chart_are_named(tmp_path):
    write_runs(tmp_path, a=[event(0, tensor("precision", [[0.5]], "pr_curves"))])
    assert inspect(tmp_path)[1]["summary"]["uncharted_tags"] == {"pr_curves": ["precision"]}
    assert "precision" in run("inspect", tmp_path).stdout


def test_runs_are_ranked_beside_their_sessions_hyperparameters(tmp_path):
    runs = {
        "a": trial(rate=1, batch=8),
        "a/eval": curve("loss", [3, 1, 2]),
        "b": trial(rate=2, batch=8) + curve("loss", [0.5, math.nan]),
        "c": curve("loss", [4, 2]) + curve("top_1", [1]),
    }
    ranking = tab(analysed(write_runs(tmp_path, **runs)), "Runs")
    assert [tuple(tag.values()) for tag in ranking.describe()["tags"]] == [
        ("loss", True),
        ("top_1", False),
    ]

    def ranked(by_best, lower_is_better=True, hidden=()):
        return texts(finish(ranking.table("loss", by_best, lower_is_better, hidden)))

    assert ranked(False) == [
        ["1", "a/eval", "2", "2", "1", "1", "1", "8"],
        ["1", "c", "2", "1", "2", "1", "", ""],
        ["–", "b", "NaN", "1", "0.5", "0", "2", "8"],
    ]
    assert [row[1] for row in ranked(True)] == ["b", "a/eval", "c"]
    assert [row[1] for row in ranked(True, False, ["b"])] == ["c", "a/eval"]
