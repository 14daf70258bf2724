"""The lens for TFRecord files, and for Examples alone or in other streams."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any, Literal

from wirebook_explorer.core.jobs import Job, Shared
from wirebook_explorer.core.limits import MAX_FEATURES, MAX_TABLE_COLUMNS
from wirebook_explorer.core.output import Piece
from wirebook_explorer.core.problems import Problem
from wirebook_explorer.core.wording import counted
from wirebook_explorer.identify.files import File, StreamFile
from wirebook_explorer.items.folder import Folder
from wirebook_explorer.lenses.base import Lens
from wirebook_explorer.lenses.generic import records_view
from wirebook_explorer.lenses.tensorflow import conventions
from wirebook_explorer.lenses.tensorflow.examples import detail, spec_view
from wirebook_explorer.lenses.tensorflow.examples.features import (
    EXAMPLE,
    FEATURE,
    FEATURE_LIST,
    NEEDS,
    SEQUENCE_EXAMPLE,
    UNSET,
    Feature,
    FeatureList,
)
from wirebook_explorer.lenses.tensorflow.examples.preview import feature_text, kind_of, record_text
from wirebook_explorer.lenses.tensorflow.examples.reader import ExampleReader
from wirebook_explorer.lenses.tensorflow.examples.records_view import FeatureCells
from wirebook_explorer.lenses.tensorflow.examples.spec import FeatureSpec, infer, summarise
from wirebook_explorer.lenses.tensorflow.examples.spec_code import spec_code
from wirebook_explorer.lenses.tensorflow.examples.tally import Survey
from wirebook_explorer.rows.indexes import RecordIndex
from wirebook_explorer.rows.numbering import Shards
from wirebook_explorer.rows.readers import Reader
from wirebook_explorer.rows.shards import Findings, ShardRunner, run_here, small_streams
from wirebook_explorer.schema.model import Message
from wirebook_explorer.views.base import View
from wirebook_explorer.views.basic import Group, Later, Live, Text
from wirebook_explorer.views.rows.table import RowTable
from wirebook_explorer.wire.node import Node

if TYPE_CHECKING:
    from wirebook_explorer.lenses.tensorflow.examples.census import Census

_EXPORTS = (".csv", ".jsonl")
_DAMAGED = "The data is damaged. This spec describes only what could be read."


class ExamplesLens(Lens):
    needs = NEEDS
    conventions = conventions.Shards()

    def __init__(
        self, files: Sequence[File], folder: Folder, run_shards: ShardRunner = run_here
    ) -> None:
        super().__init__(files, folder, run_shards)
        message = self.file.message.full_name if self.file.message else None
        self._has_features = message in (EXAMPLE, SEQUENCE_EXAMPLE)
        self._is_lone = not isinstance(self.file, StreamFile) and len(files) == 1
        self._shards = Shards(self.files)
        self._reader = ExampleReader()
        self._records = FeatureCells(self._shards, self._reader)
        self._underway: list[Census] = []
        self._specs: list[FeatureSpec] = []
        self._surveyed = Shared(self._survey)

    def overview(self) -> Job[View | None]:
        yield from ()
        if not self._has_features:
            return records_view(self)
        if self._is_lone:
            return detail.features_table(self.file.root)
        table = RowTable("", self.rows(), RecordIndex(self._shards), self._records, self._write)
        return Group([Live(self._headline), table], "fill")

    def tabs(self) -> list[Later]:
        tabs = []
        if self._has_features:
            tabs.append(Later("Feature spec", lambda: Live(self._spec_so_far)))
        if self._has_features and not self._is_lone:
            tabs.append(Later("Deviating records", self._deviating_records))
        if len(self.files) > 1:
            tabs.append(Later("Shards", self._shard_list))
        return tabs

    def analyse(self) -> Job[Findings]:
        return self._surveyed.wait() if self._has_features else super().analyse()

    def summary(self) -> dict[str, Any]:
        return {"shards": len(self.files), **(summarise(self._specs) if self._has_features else {})}

    def one_line(self, node: Node) -> str | None:
        if node.type.full_name in (EXAMPLE, SEQUENCE_EXAMPLE):
            return record_text(node) or None
        value = _as_feature(node)
        if value is None or kind_of(value) == UNSET:
            return None
        return f"{kind_of(value)} {feature_text(value)}"

    def detail(self, node: Node) -> View | None:
        if node.type.full_name in (EXAMPLE, SEQUENCE_EXAMPLE):
            return detail.record_view("Features", node, [])
        value = _as_feature(node)
        return None if value is None else detail.values_view("Values", value)

    def reader(self, type: Message) -> Reader | None:
        return self._reader if type.full_name in (EXAMPLE, SEQUENCE_EXAMPLE) else None

    def export(self, what: Literal["scalars", "records"], suffix: str) -> Iterator[Piece] | None:
        is_ours = what == "records" and suffix in _EXPORTS and self._has_features
        return self._write(suffix) if is_ours else None

    def _survey(self) -> Job[Findings]:
        from wirebook_explorer.lenses.tensorflow.examples.survey import survey_file, survey_together

        self._underway.clear()
        if streams := small_streams(self.files):
            whole = yield from survey_together(streams, self._underway)
        else:
            whole, task = Survey(), partial(survey_file, underway=self._underway)
            yield from self.run_shards.each(task, self.files, whole.absorb)
        self._underway.clear()
        self._specs = infer(whole)
        if any(spec.key.is_sequence for spec in self._specs):
            self._shards.widen()
        self._records.learn(self._specs)
        self._reader.knows_every_name = not whole.has_too_many
        findings = Findings.of(self.files)
        if not whole.has_too_many:
            return findings
        text = (
            f"The records use more than {MAX_FEATURES:,} feature names. The rest are left out "
            "of the spec; exports and each record's own view have them all."
        )
        return findings.with_problems(
            [Problem.at(self.file.source, None, "limit", text, severity="warning")]
        )

    def _write(self, suffix: str, matches: Sequence[int] | None = None) -> Iterator[Piece]:
        from wirebook_explorer.lenses.tensorflow.examples.export import write_records

        yield from self._surveyed.wait()
        yield from self._shards.index()
        yield from write_records(self._shards, self._specs, suffix, matches)

    def _headline(self) -> View:
        features = len(self._reader.shape(None).members)
        text = counted(self._shards.count, "record")
        if len(self.files) > 1:
            text += f" in {counted(len(self.files), 'shard')}"
        text += f", with {counted(features, 'feature')}"
        if features > MAX_TABLE_COLUMNS:
            text += f" (the first {MAX_TABLE_COLUMNS} are shown)"
        if not self._surveyed.done:
            return Text(f"{text}, so far.")
        if deviating := sum(bool(spec.deviations()) for spec in self._specs):
            return Text(f"{text}. Some records deviate, in {counted(deviating, 'feature')}.")
        return Text(f"{text}.")

    def _spec_so_far(self) -> View:
        if not self._surveyed.done:
            survey = self._underway[0].survey() if self._underway else Survey()
            note = f"From the first {counted(survey.records, 'record')}; the rest are not read yet."
            return Group([Text(note, "note"), spec_view.spec_table(infer(survey), self._shards)])
        views = [spec_view.spec_table(self._specs, self._shards)]
        problems = self._surveyed.result.problems if self._surveyed.result else ()
        is_damaged = any(problem.severity == "error" for problem in problems)
        if not self._is_lone:
            views.append(spec_view.deviations_table(self._specs, self._shards, self._records))
        if is_damaged:
            views.append(Text(_DAMAGED, "warning"))
        if self._specs:
            code = spec_code(self._specs, self.files, is_damaged=is_damaged)
            views.append(Text(code, "code", "Parse it in TensorFlow"))
        return Group(views)

    def _deviating_records(self) -> Job[View]:
        from wirebook_explorer.lenses.tensorflow.examples.survey import deviating_records

        yield from self._surveyed.wait()
        numbers = yield from deviating_records(self.files, self._specs)
        return spec_view.deviating_table(numbers, self._shards, self._records)

    def _shard_list(self) -> Job[View]:
        if self._has_features:
            yield from self._surveyed.wait()
        yield from self._shards.index()
        return spec_view.shards_table(self.files)


def _as_feature(node: Node) -> Feature | FeatureList | None:
    if node.type.full_name == FEATURE:
        return Feature(node)
    return FeatureList(node) if node.type.full_name == FEATURE_LIST else None
