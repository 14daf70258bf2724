"""Weighing every format, or every message, against the same bytes, and saying why one won."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import TypeAlias

from wirebook_explorer.core.source import Source
from wirebook_explorer.core.wording import counted, listed
from wirebook_explorer.identify.probe import Fit, Probe
from wirebook_explorer.schema.formats import Format
from wirebook_explorer.schema.model import Message, Schema
from wirebook_explorer.wire.node import Node
from wirebook_explorer.wire.scan import scan

Ranges: TypeAlias = Sequence[tuple[int, int]]
LensCheck: TypeAlias = Callable[[Format, str, Node], bool]

_RANKING_FIELDS = 2000
_NEIGHBOURS_EXPLAINED = 3


@dataclass(eq=False)
class Verdict:
    format: Format | None = None
    fit: Fit | None = None
    """None when nothing fits, or nothing fits better than having no schema."""
    alternatives: list[str] = field(default_factory=list)
    reasons: list[str] = field(default_factory=list)
    tried: dict[str, list[Fit]] = field(default_factory=dict)
    """By format, how each of its messages fitted."""

    @property
    def is_clean(self) -> bool:
        return self.fit is not None and self.fit.is_clean

    @property
    def qualifies(self) -> bool:
        return self.fit is not None and self.fit.qualifies


def weigh_formats(
    schema: Schema, formats: Iterable[Format], source: Source, ranges: Ranges, check: LensCheck
) -> Verdict:
    tried = {
        format.id: [
            Probe(source, schema.messages[name], format.rules, partial(check, format)).run(ranges)
            for name in format.messages
        ]
        for format in formats
    }
    fits = {id: min(some, key=lambda f: (not f.qualifies, f.rank)) for id, some in tried.items()}
    return replace(_best_format(schema, fits, source.name), tried=tried)


def _best_format(schema: Schema, fits: dict[str, Fit], name: str) -> Verdict:
    best = min((fit.rank for fit in fits.values() if fit.qualifies), default=None)
    tied = [schema.formats[id] for id, fit in fits.items() if fit.qualifies and fit.rank == best]
    named = _best_named(tied, name)
    if not tied:
        return _by_name_alone(schema, fits, name)
    winner = (named or tied)[0]
    fit, titles = fits[winner.id], listed(format.title for format in tied)
    if len(tied) > 1 and not named and not fit.nested and fit.known <= 2:
        why = f"So few fields fit {titles} alike, and much else besides, that no name is given."
        return Verdict(alternatives=[format.id for format in tied], reasons=[why])
    reasons = [why_it_fits(fit, f"the rules for {winner.title}" if winner.rules else None)]
    if len(tied) > 1:
        decided = "The file's name decided" if 0 < len(named) < len(tied) else "The first is shown"
        reasons.append(
            f"These bytes are identical as {titles}: only what uses them can say which is meant. "
            f"{decided}."
        )
    losers = {id: fit for id, fit in fits.items() if schema.formats[id] not in tied}
    others = [format.id for format in tied if format is not winner]
    return Verdict(winner, fit, others, reasons + _why_not(schema, losers, name))


def rank_messages(schema: Schema, source: Source, ranges: Ranges) -> list[Fit]:
    """The messages that could be these bytes, the best first."""
    seen = {span[:2] for start, end in ranges for span in scan(source, start, end, 64)[0]}

    def could_be(message: Message) -> bool:
        fields = [(message.by_number.get(number), wire_type) for number, wire_type in seen]
        known = [f.accepted >> wire_type & 1 for f, wire_type in fields if f]
        return all(known) and 2 * len(known) > len(fields) and not message.map_entry

    def order(fit: Fit) -> tuple[object, ...]:
        # Among ties: the site's own messages, then those with the fewest fields left unused.
        return fit.rank, schema.files[fit.type.file].is_dependency, len(fit.type.fields)

    plausible = filter(could_be, schema.messages.values())
    fits = (Probe(source, message, budget=_RANKING_FIELDS).run(ranges) for message in plausible)
    return sorted((fit for fit in fits if fit.qualifies), key=order)


def weigh_messages(schema: Schema, source: Source, ranges: Ranges) -> Verdict:
    """For a site that declares no formats."""
    fits = rank_messages(schema, source, ranges)
    if not fits:
        return Verdict(reasons=["No message in these schemas fits."])
    best, *tied = (fit for fit in fits if fit.rank == fits[0].rank)
    names = [fit.type.full_name for fit in tied]
    reasons = [f"{best.type.full_name} is the best fit among the schemas. {why_it_fits(best)}"]
    if names:
        some = listed([*names[:5], *[f"{len(names) - 5:,} more"] * (len(names) > 5)])
        reasons.append(f"It ties with {some}: the bytes cannot tell them apart, so pick yours.")
    return Verdict(None, best, names, reasons)


def is_telling(name: str, format: Format) -> bool:
    """A suffix as short as `.pb` is shared by everything, so it excuses nothing."""
    return format.matches_name(name) > len(".pb")


def _best_named(formats: Iterable[Format], name: str) -> list[Format]:
    closeness = [(format.matches_name(name), format) for format in formats]
    closest = max((match for match, _ in closeness), default=0)
    return [format for match, format in closeness if 0 < match == closest]


def _by_name_alone(schema: Schema, fits: dict[str, Fit], name: str) -> Verdict:
    """Nothing qualifies, but a file may be damaged before it has shown what it is."""
    for format in _best_named((schema.formats[id] for id in fits), name):
        fit = fits[format.id]
        is_named = is_telling(name, format)
        if fit.starts_right and (is_named or (fit.known >= 3 and not fit.faults)):
            fit.faults = [fault for fault in fit.faults if not fault.is_rule]
        elif not (is_named and fit.is_near_miss):
            continue
        why = (
            "Too little is undamaged to be sure. It starts as "
            f"{fit.type.full_name} does, and its name is usual for {format.title}."
        )
        return Verdict(format, fit, reasons=[why])
    return Verdict(reasons=_why_not(schema, fits, name))


def why_it_fits(fit: Fit, rules: str | None = None) -> str:
    why = f"The probe read {counted(fit.known, 'field')} of {fit.type.full_name}"
    if fit.faults:
        return f"{why}, and all but {counted(len(fit.faults), 'message')} agree with the schemas."
    why += ", all with the wire types that the schemas give"
    why += f", and {rules} hold." if rules else "."
    return why + f" It also met {counted(fit.unknown, 'unknown field')}." * bool(fit.unknown)


def _why_not(schema: Schema, fits: dict[str, Fit], name: str) -> list[str]:
    """For the formats that the name suggests, and those that came nearest."""

    def nearness(id: str) -> tuple[int, int]:
        return schema.formats[id].matches_name(name), fits[id].known

    nearest = sorted(fits, key=nearness, reverse=True)[:_NEIGHBOURS_EXPLAINED]
    return [
        f"Not {schema.formats[id].title}: {fits[id].objection or 'it fits less well'}."
        for id in nearest
    ]
