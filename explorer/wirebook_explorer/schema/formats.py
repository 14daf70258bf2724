"""File formats and their recognition rules, as `formats.toml` declares them."""

from __future__ import annotations

import json
from dataclasses import dataclass, field
from fnmatch import fnmatchcase

CONTAINERS = ("message", "tfrecord", "bundle")


@dataclass(slots=True, kw_only=True)
class Rule:
    """One condition on every message of one type. Pages print it and recognition enforces it.

    All of `fields` belong to that message. What each kind asks:

    - `required`: at least one of `fields` is present.
    - `pattern`: the string field, which reads as empty when absent, matches `pattern` whole.
    - `range`: the number field, when present, lies within `minimum` and `maximum`.
    - `listed`: the enum field, or integer that holds one, has a value the enum lists.
    - `selects`: of the other fields, only the one `choices` gives for the first's value is set.
    - `same_count`: the first field's elements number as many as the rest's together.
    - `first`: the repeated field has a first element, which is `first`.
    - `check`: the lens's check named `check` passes.
    """

    kind: str
    fields: list[str]
    says: str = ""
    """The rule in the author's words; without it the sentence is generated."""
    pattern: str = ""
    minimum: float | None = None
    maximum: float | None = None
    choices: dict[str, str] = field(default_factory=dict)
    """Enum value name to field name."""
    first: str | float | bool = ""
    """As `formats.toml` writes it, so an enum's value goes by name."""
    check: str = ""

    @property
    def message(self) -> str:
        return self.fields[0].rpartition(".")[0]

    @property
    def names(self) -> list[str]:
        return [name.rpartition(".")[2] for name in self.fields]

    @property
    def subject(self) -> str:
        """What is checked, such as `NodeDef.op`."""
        owner = self.message.rpartition(".")[2]
        return f"{owner}.{self.names[0]}" if len(self.fields) == 1 else owner

    @property
    def sentence(self) -> str:
        """What must hold of `subject`, as Markdown without a closing full stop."""
        if self.says:
            return self.says
        first, *rest = quoted = [f"`{name}`" for name in self.names]
        match self.kind:
            case "required":
                return f"has {' or '.join(quoted)}" if rest else "is present"
            case "pattern":
                return f"matches `{self.pattern}`"
            case "range":
                bounds = (("at least", self.minimum), ("at most", self.maximum))
                return "is " + " and ".join(f"{word} {n:,}" for word, n in bounds if n is not None)
            case "listed":
                return "is a value that its enum lists"
            case "first":
                return f"starts with the element `{json.dumps(self.first, ensure_ascii=False)}`"
            case "selects":
                return f"sets only the field that {first} selects"
            case "same_count":
                return f"has as many {first} as {' and '.join(rest)}"
        return f"passes the check `{self.check}`"


@dataclass(slots=True, kw_only=True)
class Format:
    id: str
    title: str
    messages: list[str]
    """The root or record message. A record stream may list several, the likeliest first."""
    container: str = "message"
    description: str = ""
    names: list[str] = field(default_factory=list)
    """Glob patterns for its usual file names, which break ties and count as a sign."""
    page: str | None = None
    """The Markdown page that describes it, relative to the site's pages folder."""
    lens: str | None = None
    rules: list[Rule] = field(default_factory=list)
    signs: list[Rule] = field(default_factory=list)
    """What is particular to it. If there are any, some message in a file must show one."""
    signature: str = ""
    """In hex: the bytes that every file starts with, before its message or as part of it."""
    layers: list[str] = field(default_factory=list)
    """What its writers put around it, outermost first, with its container if that is a layer."""
    header: str | None = None
    """For a bundle: the message stored under the empty key."""
    any_payload: bool = False
    """For a record stream: it is this format even when none of `messages` fits."""
    grows: bool = False
    """For a record stream: read while being written, so a cut last record is only a warning."""

    def is_named_by(self, path: str) -> bool:
        """Whether the name says that a file is this. A suffix as short as `.pb` says nothing."""
        return self.matches_name(path) > len(".pb")

    def matches_name(self, path: str) -> int:
        """How many literal characters the closest of `names` matches by; 0 if none matches."""
        name = path.rpartition("/")[2].lower()
        spellings = {name, name.removesuffix(".gz").removesuffix(".zst")}
        matching = (p for p in self.names if any(fnmatchcase(s, p.lower()) for s in spellings))
        return max((len(pattern.replace("*", "")) or 1 for pattern in matching), default=0)
