"""Markup for other tools is rendered or set apart, and never runs into the prose."""

import pytest

from support import protos
from support.sites import Built
from wirebook.schema import load
from wirebook_explorer.schema.prose import as_text

# How a field is written, and its meaning as plain text.
MEANINGS = {
    "FIELD /**< In metres. */": "In metres.",
    "FIELD /*!< In metres. */": "In metres.",
    "FIELD ///< In metres.": "In metres.",
    "/** Depth. */\nFIELD /**< In metres. */": "Depth.\nIn metres.",
    "/*! Depth. */\nFIELD": "Depth.",
    "/** @brief Depth.\n * @details Of the @c hull.\n */\nFIELD": "Depth.\nOf the `hull`.",
    "/// \\brief Depth.\n/// \\note Never\n///   zero.\nFIELD": "Depth.\nNote: Never zero.",
    "// Depth.\n// @param[in] x Along.\n// @return The depth.\nFIELD": (
        "Depth.\n`x`: Along.\n**Returns:** The depth."
    ),
    "// Use {@code a b} or {@link Hull the hull}.\nFIELD": "Use `a b` or the hull.",
    "// So:\n// @code{.py}\n// x = @a b\n// @endcode\nFIELD": "So:\n  x = @a b",
    "// a@b c, C:\\a b and\n// @type x.\nFIELD": "a@b c, C:\\a b and\n@type x.",
    "// Depth.\n// +optional\n// +k8s:minimum=0\n// +listType=map\nFIELD": "Depth.",
    "// Signs:\n// +1\n// +inf\n// +north is up\nFIELD": "Signs:\n+1\n+inf\n+north is up",
    "// ```\n// +added\n// ```\nFIELD": "  +added",
    "// In :ref:`a\n// guide <intro>` and :option:`--fast`.\nFIELD": "In a guide and `--fast`.",
    "// Read `the RFC\n// <https://a.example/1>`_ on ``x``.\nFIELD": "Read the RFC on `x`.",
    "// Depth.\n//\n// .. warning:: Not\n//    ``0``.\n//\n// More.\nFIELD": (
        "Depth.\nWarning: Not `0`.\nMore."
    ),
    "// .. _label:\n//\n// Like this::\n//\n//   a: 1\nFIELD": "Like this:\n  a: 1",
    "// In std::vector order.\nFIELD": "In std::vector order.",
}
BODY = "\n\n".join(s.replace("FIELD", f"int32 f{n} = {n};") for n, s in enumerate(MEANINGS, 1))
ROUTES = """
package envoy.config.route.v3;
message Route {
  // Checked after :ref:`hosts <envoy_v3_api_field_config.route.v3.Host.names>`, as
  // :ref:`envoy_v3_api_msg_config.route.v3.Host` and :ref:`it <envoy_v3_api_msg_gone.Away>` say.
  //
  // .. attention::
  //
  //   Order matters.
  //
  //   .. code-block:: yaml
  //     :linenos:
  //
  //     match: {prefix: "/"}
  //
  // .. csv-table::
  //    :header: Name, Meaning
  //
  //    hits, "Matches, in all"
  string path = 1;
}
message Host { repeated string names = 1; }
"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    files = {"a.proto": f"message A {{\n{BODY}\n}}", "route.proto": ROUTES}
    return protos.write(tmp_path_factory.mktemp("markers"), files)


@pytest.fixture(scope="module")
def site(folder):
    return Built(folder)


def test_meanings(folder):
    fields = load(folder).messages["A"].fields
    assert [as_text(field.doc) for field in fields] == list(MEANINGS.values())


def test_sphinx_roles_link_and_its_blocks_render(site):
    meaning = site["envoy.config.route.v3.Route.path"].children[4]
    assert meaning.all("p")[0].text == "Checked after hosts, as Host and it say."
    assert meaning.links == {
        "hosts": "#envoy.config.route.v3.Host.names",
        "Host": "#envoy.config.route.v3.Host",
    }
    callout = meaning.one("blockquote", "important")
    assert [child.text for child in callout.children] == [
        *("Important", "Order matters.", 'match: {prefix: "/"}')
    ]
    assert [row.cells for row in meaning.all("tr")] == [
        ["Name", "Meaning"],
        ["hits", "Matches, in all"],
    ]
