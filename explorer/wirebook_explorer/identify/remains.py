"""Recognising a message that is damaged before it has shown what it is, by what follows."""

from __future__ import annotations

from functools import partial

from wirebook_explorer.core.limits import PROBE_SALVAGE_BYTES
from wirebook_explorer.core.source import Source
from wirebook_explorer.identify.probe import Fit, Probe
from wirebook_explorer.identify.verdict import LensCheck, Verdict, is_telling, why_it_fits
from wirebook_explorer.schema.model import Schema
from wirebook_explorer.wire.recovery.resumption import first_survivor
from wirebook_explorer.wire.scan import BODY, START


def weigh_remains(
    schema: Schema, fits: dict[str, list[Fit]], source: Source, check: LensCheck
) -> Verdict | None:
    """The format that the name suggests; failing that, the one that resumes soonest.

    `fits` are those of the whole source, by format.
    """
    found = []
    for format in (schema.formats[id] for id in fits):
        for whole in fits[format.id]:
            is_named = is_telling(source.name, format)
            if (damage := _damage(whole, is_named=is_named)) is None:
                continue
            survivor = first_survivor(source, whole.type, damage, PROBE_SALVAGE_BYTES)
            if survivor is None or not (is_named or _is_the_bulk(source, survivor[START])):
                continue
            probe = Probe(source, whole.type, format.rules, partial(check, format))
            if (fit := probe.run_from(survivor)).qualifies:
                if not whole.damage:
                    fit.faults[:0] = whole.faults[:1]  # It may be the only sign of the damage.
                start, has_lost_tag = survivor[START], survivor[START] == survivor[BODY]
                found.append((-format.matches_name(source.name), start, has_lost_tag, format, fit))
    if not found:
        return None
    _, start, _, format, fit = min(found, key=lambda each: each[:3])
    why = f"Its start is damaged, so it is judged from offset {start:,} on."
    return Verdict(format, fit, reasons=[f"{why} {why_it_fits(fit)}"])


def _is_the_bulk(source: Source, start: int) -> bool:
    """The last few fields of one message can pass for another's."""
    return start - source.end_of_zeros(0, start) <= source.size - start


def _damage(whole: Fit, *, is_named: bool) -> int | None:
    """Where it goes wrong; None if it may as well be a sound message that holds one of these."""
    if whole.damage:
        return whole.damage.offset
    began_well = whole.opening >= 2 and not whole.unknown
    if whole.faults and (is_named or (began_well and any(f.is_malformed for f in whole.faults))):
        return whole.faults[0].offset
    return None
