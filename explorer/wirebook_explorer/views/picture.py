"""One picture, as large as there is room for."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from wirebook_explorer.core.source import Place
from wirebook_explorer.views.base import Image, View


@dataclass(eq=False)
class PictureView(View):
    kind = "picture"
    image: Image
    place: Place | None = None

    def describe(self) -> dict[str, Any]:
        return {"image": self.image, "place": self.place}
