"""Everything the explorer needs in a built site: Pyodide, the parser's wheels and the front end.

`lock` names the third-party assets, `registries` downloads them and `fetch` verifies and keeps
them. `wheels` packs the parser, `bytecode` compiles it, `snapshot` saves it ready imported, and
`write` puts it all into the site under content-hashed names. `common_imports` takes `.proto` files
from locked packages in the same way.
"""

from wirebook.assets.write import CONTENT_POLICY, ExplorerAssets, write_explorer

__all__ = ["CONTENT_POLICY", "ExplorerAssets", "write_explorer"]
