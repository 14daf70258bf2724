"""Schemas given as text are parsed and linked in the browser, under the site's content policy."""

import wirebook.schema
from support.given import facts, linked_in_browser, texts_in
from support.protos import AWKWARD_TEXT, googleapis


def test_the_model_made_in_the_browser_is_the_one_made_through_protoc(page, site_folder, site_url):
    texts = texts_in(googleapis(), "google/") | texts_in(AWKWARD_TEXT)
    schema, problems = linked_in_browser(page, site_folder, site_url, texts)
    assert problems == []
    compared = set()
    for expected in map(wirebook.schema.load, (googleapis(), AWKWARD_TEXT)):
        assert facts(schema, expected) == facts(expected, expected)
        compared |= facts(expected, expected).keys()
    assert compared >= {f"files {name}" for name in texts}
