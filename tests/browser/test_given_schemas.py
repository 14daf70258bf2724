"""Schemas given as text are parsed and linked in the browser, under the site's content policy."""

import wirebook.schema
from support import protos
from support.given import facts, linked_in_browser, texts_in


def test_the_model_made_in_the_browser_is_the_one_made_through_protoc(
    page, site_folder, site_url, tmp_path
):
    texts = texts_in(protos.googleapis(), "google/") | texts_in(protos.AWKWARD_TEXT)
    expected = wirebook.schema.load(protos.write(tmp_path, texts))
    schema, problems = linked_in_browser(page, site_folder, site_url, texts)
    assert problems == []
    assert len(facts(expected, expected)) > 250
    assert facts(schema, expected) == facts(expected, expected)
