"""Readers' links to definitions survive a change to the schemas."""

import pytest
from playwright.sync_api import expect

from support import versions
from support.browser import accessibility_violations, serve
from support.command_line import run
from support.sites import write

SHOP = "reference/shop/shop/"
LONG_COMMENT = "// Words, and more of them.\n" * 6000
LARGE = LONG_COMMENT.join(
    [versions.HEADER, "message First {}\n", "message Second { int32 a = 1; }"]
)


@pytest.fixture(scope="module")
def url(tmp_path_factory):
    """A site in which `shop.Second` is on the second page of its file."""
    root = write(tmp_path_factory.mktemp("versions"), versions.FILES)
    write(root, {"v1/large.proto": LARGE, "v2/large.proto": LARGE})
    assert run("build", root / "v2", "--since", root / "v1", "-o", root / "site").exit_code == 0
    with serve(root / "site") as host:
        yield host.url


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("reference/shop/large/#shop.Second.a", "reference/shop/large-2/#shop.Second.a"),
        ("reference/shop/large-2/#shop.First", "reference/shop/large/#shop.First"),
        ("ref/#shop.SHIPPED", f"{SHOP}#shop.State.SHIPPED"),
        ("ref/#shop.Order.count", f"{SHOP}#shop.Order.quantity"),
        (f"{SHOP}#shop.Buyer.name", f"{SHOP}#shop.Customer.name"),
        (f"{SHOP}#shop.Till.Pay", f"{SHOP}#shop.Till.Settle"),
        ("ref/#shop.Coupon.code", f"{SHOP}#shop.Coupon"),
        (f"{SHOP}#shop.Till.Void", "changes/#shop.Till.Void"),
        ("reference/shop/stock/#shop.Shelf.row", "reference/shop/warehouse/#shop.Shelf.row"),
        ("reference/shop/telex/#shop.Telex.OFF", "changes/#shop.Telex"),
    ],
)
def test_an_old_address_leads_to_the_definition(page, url, old, new):
    page.goto(url + old)
    page.wait_for_url(url + new)
    expect(page.locator(":target")).to_be_in_viewport()


def test_the_page_of_a_renamed_file_leads_to_its_successor(page, url):
    page.goto(f"{url}reference/shop/stock/")
    page.wait_for_url(f"{url}reference/shop/warehouse/")


def test_a_name_that_no_page_holds_is_said_to_be_gone_and_back_is_not_trapped(page, url):
    page.goto(f"{url}{SHOP}#shop.Never")
    notice = page.locator(".site-ref-status")
    expect(notice).to_contain_text("Nothing in these schemas is named shop.Never.")
    page.goto(f"{url}{SHOP}#shop.Order")
    expect(notice).to_have_count(0)
    page.goto(f"{url}reference/shop/warehouse/#shop.Refund")
    page.wait_for_url(f"{url}{SHOP}#shop.Refund")
    page.go_back()
    page.wait_for_url(f"{url}{SHOP}#shop.Order")


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_changes_and_their_marks_are_accessible(new_page, url, scheme):
    page = new_page(color_scheme=scheme)
    for address in ("changes/", SHOP):
        page.goto(url + address)
        assert accessibility_violations(page) == []
