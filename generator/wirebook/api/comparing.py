"""`wirebook.compare`."""

from __future__ import annotations

import os
from collections.abc import Sequence
from typing import Any

from wirebook.api.document import require_a_choice
from wirebook.api.storage.opening import open_contents
from wirebook_explorer.core.jobs import finish
from wirebook_explorer.identify.request import Request


def compare(
    old: str | os.PathLike[str] | bytes,
    new: str | os.PathLike[str] | bytes,
    schemas: str | os.PathLike[str] | None = None,
    as_: str | None = None,
    *,
    atol: float = 0,
    rtol: float = 0,
    item: str | None = None,
    layers: str | Sequence[str] | None = None,
    includes: Sequence[str | os.PathLike[str]] = (),
    allow_missing: bool = False,
) -> dict[str, Any]:
    """What `wirebook compare --json` prints. `same` is true only if the two mean the same.

    Real numbers are equal if `abs(old - new) <= atol + rtol * abs(new)`. The other arguments are
    those of `wirebook.open`, and apply to both inputs.
    """
    from wirebook.api.schemas import SchemaChoice, load_schemas
    from wirebook_explorer.comparing import documents
    from wirebook_explorer.comparing.tolerance import Tolerance

    tolerance = Tolerance(atol, rtol)
    schema = load_schemas(SchemaChoice.of(schemas, includes, allow_missing))
    request = Request.of(schema, as_, layers)
    before, after = (finish(open_contents(each, schema).open(request, item)) for each in (old, new))
    for document in (before, after):
        require_a_choice(document, "compare")
    job = documents.compare(before, after, tolerance, whole_folders=item is None)
    return finish(job).as_json()
