"""`wirebook stats`."""

from __future__ import annotations

import sys
from typing import Any

import click

from wirebook.cli.console import out, progress_bar, safe
from wirebook.cli.inputs import Input, InputCommand, exit_status, input_options, report
from wirebook.cli.questions import open_rows, pointing_at_mistakes, rows_option, where_option
from wirebook.cli.tables import print_table
from wirebook.cli.workers import cluster_option
from wirebook_explorer.core.jobs import finish
from wirebook_explorer.core.json_text import json_text
from wirebook_explorer.core.problems import distinct
from wirebook_explorer.core.wording import counted, shortened
from wirebook_explorer.rows.queries.passes import Passes
from wirebook_explorer.rows.statistics import report as reports
from wirebook_explorer.rows.statistics.gathering import gather, limits_met
from wirebook_explorer.rows.statistics.wording import (
    duplicates_text,
    figure,
    lengths_text,
    value_text,
)

_LEVELS = " ▁▂▃▄▅▆▇█"
_SHOWN_VALUES = 3
_SHOWN_MEANS = 4
_BAR_WIDTH = 20


@click.command(
    "stats",
    cls=InputCommand,
    epilog="""\b
Examples:
  wirebook stats train.tfrecord
  wirebook stats shards/ --by label
  wirebook stats train.tfrecord --where 'len(tokens) > 100' --json
  wirebook stats model.onnx --rows graph.node --by op_type""",
)
@input_options
@rows_option
@where_option
@click.option("--by", metavar="COLUMN", help="Group the rows by a column or an expression.")
@cluster_option
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
def command(
    input: Input,
    rows: str | None,
    where: str | None,
    by: str | None,
    cluster: str | None,
    as_json: bool,
) -> None:
    """Summarise each column, and find duplicate rows.

    Memory is bounded, so some figures of a large input are estimates, which start with ~. From a
    damaged file, the rows that survive are counted, and the exit status is 1.
    """
    document, row_set = open_rows(input, rows, cluster)
    passes = Passes(row_set, document.lens.run_shards)
    with pointing_at_mistakes(), progress_bar() as watch:
        statistics = finish(gather(passes, where, by), watch)
        finish(document.verify_files(), watch)
    facts = reports.report(statistics, row_set.shape, by)
    if as_json:
        click.echo(json_text(facts))
    else:
        _print(facts, has_files=len(row_set.files) > 1)
    problems = distinct([*document.problems, *passes.problems, *limits_met(statistics)])
    report(problems)
    sys.exit(exit_status(problems))


def _print(facts: dict[str, Any], has_files: bool) -> None:
    duplicates = duplicates_text(facts["duplicates"], has_files)
    out.print(safe(f"{counted(facts['rows'], 'row')}. {duplicates}"), markup=False, soft_wrap=True)
    if "groups" in facts:
        _print_groups(facts)
        return
    columns = {name: each for name, each in facts["columns"].items() if each["count"]}
    if numbers := [_numbers(*each) for each in columns.items() if each[1]["mean"] is not None]:
        out.print()
        titles = ["Column", "Count", "Missing", "Distinct", "Min", "Median", "Mean", "Max"]
        print_table([*titles, "Histogram", "Notes"], numbers, [False, *[True] * 7, False, False])
    if texts := [_texts(*each) for each in columns.items() if each[1]["mean"] is None]:
        out.print()
        titles = ["Column", "Count", "Missing", "Distinct", "Commonest", "Notes"]
        print_table(titles, texts, [False, True, True, True, False, False])
    if facts["rows"] and (empty := [name for name in facts["columns"] if name not in columns]):
        out.print(safe(f"\nWithout values: {', '.join(empty)}"), markup=False)
    if any(each["estimated"] for each in columns.values()):
        out.print("\n~ marks an estimate.", style="dim")


def _counts(name: str, column: dict[str, Any]) -> list[str]:
    distinct = figure(column["distinct"], "distinct" in column["estimated"])
    return [name, f"{column['count']:,}", f"{column['missing']:,}", distinct]


def _numbers(name: str, column: dict[str, Any]) -> list[str]:
    median = figure(column["quantiles"]["0.5"], "quantiles" in column["estimated"])
    counts = [count for _, count, _ in column["histogram"]["bars"]]
    bars = "".join(_LEVELS[-(-count * (len(_LEVELS) - 1) // max(counts))] for count in counts)
    spread = [figure(column["min"]), median, figure(column["mean"]), figure(column["max"])]
    return [*_counts(name, column), *spread, bars, _notes(column)]


def _texts(name: str, column: dict[str, Any]) -> list[str]:
    is_estimate = "top" in column["estimated"]
    commonest = [
        f"{value_text(value, 20)} {figure(count, is_estimate)}"
        for value, count in column["top"][:_SHOWN_VALUES]
        if count > 1 or column["distinct"] <= _SHOWN_VALUES
    ]
    return [*_counts(name, column), ", ".join(commonest), _notes(column)]


def _notes(column: dict[str, Any]) -> str:
    notes = [
        column["lengths"] and f"{lengths_text(column['lengths'])} a row",
        column["sizes"] and f"{lengths_text(column['sizes'])} long",
        column["non_finite"] and f"{column['non_finite']:,} NaN or infinite",
    ]
    return ", ".join(filter(None, notes))


def _print_groups(facts: dict[str, Any]) -> None:
    groups, by = facts["groups"], facts["by"]
    names = [n for n, each in facts["columns"].items() if each["mean"] is not None and n != by]
    shown, most = names[:_SHOWN_MEANS], max((group["rows"] for group in groups), default=0)
    rows = [
        [
            value_text(group["value"], 40),
            f"{group['rows']:,}",
            f"{group['rows'] / facts['rows']:.1%}",
            "█" * max(1, round(_BAR_WIDTH * group["rows"] / most)),
            *(figure(group["columns"][name]["mean"]) for name in shown),
        ]
        for group in groups
    ]
    titles = [shortened(by, 40), "Rows", "Share", "", *(f"Mean {name}" for name in shown)]
    out.print()
    print_table(titles, rows, [False, True, True, False, *[True] * len(shown)])
    if len(names) > len(shown):
        out.print("\n--json has every figure of every column, for each group.", style="dim")
