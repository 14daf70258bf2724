import pytest

from support.sites import Built, mistakes, shop

PAGES = {
    "pages/headed.md": "---\n# For another tool\nlayout: post\ntags: [a, b]\n---\n# Own\n\nText.",
    "pages/titled.md": '---\ntitle: "1.10: *a* <b>"\ndescription: >\n  In two\n  lines.\n...\n',
    "pages/both.md": "\ufeff---\r\ntitle: Short\r\n---\r\n\r\n# Own\r\n\r\nText.",
    "pages/bare.md": "---\n---\n# Own\n\nText.",
    "pages/ruled.md": "---\n\n# Own\n\nText.\n\n---\n",
}


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    files = {name: text.encode() for name, text in PAGES.items()}
    return Built(shop(tmp_path_factory.mktemp("front-matter"), files))


@pytest.mark.parametrize("address", ["headed/", "both/", "bare/", "ruled/"])
def test_it_is_not_printed(site, address):
    assert site.page(address).one("article").text.split() == ["Own", "Text."]


def test_it_gives_a_description_and_a_title_to_a_page_without_a_heading(site):
    assert site.page("titled/").one("h1").text == "1.10: *a* <b>"
    assert b'name="description" content="In two lines."' in site.files["titled/index.html"]


def test_mistakes_in_it_and_after_it_have_their_own_lines(tmp_path):
    files = {
        "pages/a.md": "---\ntitle: A\nabout: b: c\n---\n",
        "pages/b.md": "---\ntitle: B\n---\n\n[gone](gone.md)",
    }
    bad_yaml, dead_link = mistakes(shop(tmp_path, files))
    assert bad_yaml.startswith("pages/a.md:3:9: not valid YAML")
    assert dead_link.startswith("pages/b.md:5: dead link")
