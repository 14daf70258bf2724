"""The static site: reference pages, written pages, samples and the explorer's page.

`project` reads the source, `content` makes the pages (`reference` from the schemas, `writing` from
Markdown, `examples` from text format), `layout` themes and checks them, and `output` writes them.
`preview` and `hosting` serve the result.
"""

from wirebook.site.building import Outcome, build, check

__all__ = ["Outcome", "build", "check"]
