"""The compatibility rules that need only one member and its message, enum or service."""

from __future__ import annotations

from collections.abc import Iterator

from wirebook.schema.diff.changes import DATA, Breaks, Change, Finding, combined
from wirebook.schema.diff.pairing import Type, key_of, parts_of
from wirebook.schema.diff.reservations import is_reserved
from wirebook_explorer.schema.model import Definition, Enum, EnumValue, Field, Message


def member_changes(
    old: Field | EnumValue | None, new: Field | EnumValue | None, old_owner: Type, new_owner: Type
) -> Iterator[Change]:
    """What fields and enum values have in common: a name and a number."""
    if old and new:
        if old.number != new.number:
            yield Change(Breaks.WIRE, "renumbered", old, new, f"{old.number} to {new.number}")
        if (was := key_of(old)) != key_of(new):
            detail = f"was {was}; JSON and text use the name"
            yield Change(Breaks.JSON | Breaks.SOURCE, "renamed", old, new, detail)
        yield from deprecation_changes(old, new)
    elif old:
        breaks, detail = combined(_removal(old, new_owner))
        yield Change(breaks, "removed", old, None, detail)
    elif new:
        breaks, detail = combined(_addition(new, old_owner))
        yield Change(breaks, "added", None, new, detail)


def _removal(member: Field | EnumValue, owner: Type) -> list[Finding]:
    findings = []
    if isinstance(member, Field) and member.required:
        findings.append((DATA, "old readers require it"))
    if isinstance(owner, Enum) and member.number in owner.names:
        findings.append((Breaks.JSON, f"{member.number} remains as {owner.names[member.number]}"))
    elif not is_reserved(member.number, owner):
        reason = f"number {member.number} is not reserved, so it can be reused"
        findings.append((Breaks.WIRE, reason))
    if isinstance(member, Field) and member.extendee:
        findings.append((Breaks.JSON, "its number is reserved, but JSON and text use its name"))
    elif member.name not in owner.reserved_names:
        findings.append((Breaks.JSON, "its number is reserved, but its name is not"))
    return [*findings, (Breaks.SOURCE, "its number and name are reserved")]


def _addition(member: Field | EnumValue, owner: Type) -> list[Finding]:
    findings = []
    if isinstance(member, Field) and member.required:
        findings.append((DATA, "it is required, and old messages lack it"))
    if is_reserved(member.number, owner):
        reason = f"number {member.number} was reserved, so old data may use it"
        findings.append((Breaks.WIRE, reason))
    if key_of(member) in owner.reserved_names:
        findings.append((Breaks.JSON, "its name was reserved, so old data may use it"))
    described = f"{member.type_label}, " if isinstance(member, Field) else ""
    return [*findings, (Breaks.NOTHING, f"{described}number {member.number}")]


def oneof_changes(
    old: Field, new: Field, old_owner: Message, new_owner: Message
) -> Iterator[Change]:
    """A oneof's name is never stored, so all that matters is which fields exclude each other."""

    def rivals(field: Field, owner: Message) -> set[int]:
        members = (other for other in owner.fields if field.oneof and other.oneof == field.oneof)
        numbers = {other.number for other in members if other is not field}
        return numbers & old_owner.by_number.keys() & new_owner.by_number.keys()

    if old.oneof != new.oneof:
        detail = f"oneof {old.oneof or 'none'} to {new.oneof or 'none'}"
        if rivals(old, old_owner) == rivals(new, new_owner):
            yield Change(Breaks.SOURCE, "changed", old, new, detail)
        else:
            detail += ": one side erases fields that the other sets together"
            yield Change(DATA | Breaks.SOURCE, "changed", old, new, detail)


def utf8_changes(old: Field, new: Field) -> Iterator[Change]:
    checks = {
        after.checks_utf8
        for before, after in zip(parts_of(old), parts_of(new), strict=False)
        if before.kind == after.kind and before.checks_utf8 != after.checks_utf8
    }
    if True in checks:
        detail = "now checked as UTF-8: an old message with other bytes in it is refused"
        yield Change(Breaks.WIRE, "changed", old, new, detail)
    elif checks:
        yield Change(Breaks.NOTHING, "changed", old, new, "no longer checked as UTF-8")


def endpoint_change(old: Definition | None, new: Definition | None) -> Change:
    """For a service or a method that only one side has."""
    if old:
        return Change(Breaks.WIRE | Breaks.SOURCE, "removed", old, None, "old clients' calls fail")
    return Change(Breaks.NOTHING, "added", None, new)


def deprecation_changes(old: Definition, new: Definition) -> Iterator[Change]:
    if old.deprecated != new.deprecated:
        yield Change(Breaks.NOTHING, "changed", old, new, f"{now(new.deprecated)} deprecated")


def default_of(field: Field) -> object:
    """What an absent field reads as, with every type's zero as None."""
    if field.enum:
        return field.enum.numbers[field.default or field.enum.values[0].name] or None
    zeros = ("",) if field.kind in ("string", "bytes") else ("0", "false")
    return None if field.default in zeros else field.default


def type_label(field: Field) -> str:
    """The type with its full name, and with all else that a change of type can consist of."""
    if field.is_map:
        return field.type_label
    label = field.type_name or field.kind
    if field.kind == "group":
        label = f"delimited {label}"
    return f"repeated {label}" if field.repeated else label


def now(is_so: bool) -> str:
    return "now" if is_so else "no longer"
