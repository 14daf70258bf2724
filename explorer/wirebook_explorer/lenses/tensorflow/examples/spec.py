"""From tallies to the feature spec: what each feature usually is, and how records deviate."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

from wirebook_explorer.core.wording import counted
from wirebook_explorer.lenses.tensorflow.examples.features import FLOAT, KINDS, UNSET, Key
from wirebook_explorer.lenses.tensorflow.examples.tally import STEPS, Shape, Span, Survey, Tally
from wirebook_explorer.wire.values import shortest_float32

USUAL_SHARE = 0.75
"""A length, or being present, is expected of a feature when this share of its cases have it."""
RARE_SHARE = 0.1
"""A feature in no more of the records than this is unexpected, unless most features are as rare."""

MISSING, UNEXPECTED = "missing", "present, unlike in most records"


class Deviation(NamedTuple):
    problem: str
    times: int
    """How many records deviate so. For the kind or length of a feature list, how many steps."""
    first_record: int


@dataclass(frozen=True, slots=True)
class FeatureSpec:
    key: Key
    label: str
    """The name, made different from every other's."""
    tally: Tally
    kind: str | None
    """The commonest kind of its values, or None if it never holds a list."""
    usual_length: int | None
    is_expected: bool
    is_unexpected: bool
    missing: int
    """Records without it."""

    @property
    def kinds(self) -> list[str]:
        """Every kind it has, `UNSET` included."""
        return sorted({shape.kind for shape in self.tally.shapes} - {STEPS})

    @property
    def lengths(self) -> tuple[int, int]:
        """The least and greatest number of values, among lists of any kind."""
        return _extremes(shape.length for shape in self.tally.shapes if shape.kind in KINDS)

    @property
    def steps(self) -> tuple[int, int]:
        return _extremes(shape.length for shape in self.tally.shapes if shape.kind == STEPS)

    @property
    def span(self) -> Span | None:
        span = self.tally.spans.get(self.kind or UNSET)
        if span and self.kind == FLOAT:
            low, high = span
            return shortest_float32(low), shortest_float32(high)
        return span

    @property
    def first_record(self) -> int:
        return min(count.first_record for count in self.tally.shapes.values())

    def problem_with(self, shape: Shape) -> str | None:
        """How a list of this shape deviates, if it does."""
        if shape.kind == STEPS or self.kind is None:
            return None
        if shape.kind == UNSET:
            return "no list of values" if self.usual_length else None
        if shape.kind != self.kind:
            return f"{shape.kind} instead of {self.kind}"
        if self.usual_length not in (None, shape.length):
            return f"{counted(shape.length, 'value')} instead of {self.usual_length:,}"
        return None

    def deviations(self) -> list[Deviation]:
        found: dict[str, Deviation] = {}
        if self.is_expected and self.missing:
            found[MISSING] = Deviation(MISSING, self.missing, self.tally.leading)
        if self.is_unexpected:
            found[UNEXPECTED] = Deviation(UNEXPECTED, self.tally.records, self.first_record)
        for shape, (times, first) in self.tally.shapes.items():
            if problem := self.problem_with(shape):
                _, earlier, earliest = found.get(problem, (problem, 0, first))
                found[problem] = Deviation(problem, earlier + times, min(first, earliest))
        return sorted(found.values(), key=lambda each: (each.first_record, each.problem))


def infer(survey: Survey) -> list[FeatureSpec]:
    """A spec for each feature, sorted by name, with feature lists last."""
    tallies, total = survey.tallies, survey.records
    rare = {key for key, tally in tallies.items() if tally.records <= RARE_SHARE * total}
    is_sparse = 2 * len(rare) > len(tallies)
    specs = []
    for key, label in labels(tallies).items():
        tally = tallies[key]
        kind, length = _usual_shape(tally)
        is_expected = tally.records >= USUAL_SHARE * total
        is_unexpected = key in rare and not is_sparse
        missing = total - tally.records
        specs.append(
            FeatureSpec(key, label, tally, kind, length, is_expected, is_unexpected, missing)
        )
    return specs


def labels(keys: Iterable[Key]) -> dict[Key, str]:
    """A distinct label for each key, in sorted order. A name that is taken gains `[]`."""
    found: dict[str, Key] = {}
    for key in sorted(keys):
        label = key.name
        while label in found:
            label += "[]"
        found[label] = key
    return {key: label for label, key in found.items()}


def summarise(specs: list[FeatureSpec]) -> dict[str, Any]:
    summary: dict[str, Any] = {"features": {}}
    for spec in specs:
        section = summary.setdefault("feature_lists" if spec.key.is_sequence else "features", {})
        section[spec.key.name] = dict(_facts(spec))
    summary["deviations"] = [
        {"feature": spec.label, "problem": problem, "count": times, "first_record": first}
        for spec in specs
        for problem, times, first in spec.deviations()
    ]
    return summary


def _facts(spec: FeatureSpec) -> Iterator[tuple[str, object]]:
    yield "kind", spec.kind
    yield "records", spec.tally.records
    if spec.key.is_sequence:
        yield "steps", list(spec.steps)
    yield "length", list(spec.lengths)
    yield "range", spec.span and list(spec.span)
    yield "non_finite", spec.tally.non_finite


def _usual_shape(tally: Tally) -> tuple[str | None, int | None]:
    kinds: Counter[str] = Counter()
    for shape, count in tally.shapes.items():
        kinds[shape.kind] += count.times
    kind = max(KINDS, key=kinds.__getitem__)
    if not kinds[kind]:
        return None, None
    times, length = max((c.times, s.length) for s, c in tally.shapes.items() if s.kind == kind)
    # A list that is mostly empty is a sparse feature, not one that should have no values.
    return kind, length if length and times >= USUAL_SHARE * kinds[kind] else None


def _extremes(numbers: Iterable[int]) -> tuple[int, int]:
    ordered = sorted(numbers) or [0]
    return ordered[0], ordered[-1]
