"""Links that open a site's own files in the explorer are checked as others are."""

import pytest

from support.sites import mistakes, shop
from wirebook.site import check


def linking_to(url, folder):
    page = f"# Shop\n\n[Open](/explorer/#url={url}&tab=bytes)"
    return shop(folder, {"pages/index.md": page, "pages/data/a b.bin": b"\x0a\x00"})


@pytest.mark.parametrize("url", ["data/a%20b.bin", "data/a+b.bin", "data/"])
def test_a_file_or_a_folder_of_the_site_may_be_named(url, tmp_path):
    assert check(linking_to(url, tmp_path)).warnings == []


@pytest.mark.parametrize(
    ("url", "fault"),
    [
        ("data/ab.bin", "no `data/ab.bin` for the explorer to open; did you mean `data/a b.bin`?"),
        ("data", "no `data` for the explorer to open; did you mean `data/`?"),
        ("reference/", "no `reference/` for the explorer to open"),
        ("/data/", "cannot open `/data/`: give a path from the site's root"),
        ("https://example.test/a.bin", "give a path from the site's root"),
    ],
)
def test_anything_else_fails_the_build_at_its_line(url, fault, tmp_path):
    [mistake] = mistakes(linking_to(url, tmp_path))
    assert mistake.startswith("pages/index.md:3: ")
    assert fault in mistake
