"""What every view has in common, and how the page may call one."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, ClassVar, TypeAlias, TypeVar

from wirebook_explorer.core.jobs import Job

F = TypeVar("F", bound=Callable[..., Any])


def action(method: F) -> F:
    """Let the page call this method, with keyword arguments. It may be a job."""
    method.is_action = True  # type: ignore[attr-defined]
    return method


class View(ABC):
    """Something the page draws with the module `web/views/<kind>.js`.

    It reaches the page as `describe()` plus `kind`, `title` and a `handle` for calling its actions.
    The handle lasts while the view is on the page.
    """

    kind: ClassVar[str]
    title: str = ""

    @action
    @abstractmethod
    def describe(self) -> dict[str, Any]:
        """What the page needs to begin drawing. Keep it quick and small; put bulk in actions."""


Maker: TypeAlias = Callable[[], View | Job[View]]


def made(maker: Maker) -> Job[View]:
    view = maker()
    return view if isinstance(view, View) else (yield from view)


@dataclass(frozen=True, slots=True)
class Image:
    """An encoded picture that the browser can show as it is. Never SVG, which is markup."""

    data: bytes
    mime: str
    alt: str = ""
