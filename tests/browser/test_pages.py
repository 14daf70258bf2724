"""The site around the explorer, as a reader meets it."""

import gzip
import re

import pytest
from playwright.sync_api import expect

from support.browser import TIMEOUT_MS, Explorer, accessibility_violations, serve
from support.sites import shop
from wirebook.site import build

expect.set_options(timeout=TIMEOUT_MS / 4)

PHONE = {"width": 375, "height": 700}
GUIDE = """\
# Orders

An [order][shop.Order] starts with its `id`.

> [!WARNING]
> Prices are in pence.

## Structure

::: reference shop.Order

```bytes shop.Order layers=delimited
id: "A1" lines { price: 300 }
---
id: "B2"
```

```console run
$ wirebook decode one.order
```

::: rules order
"""
HOSTILE = '<img src=x onerror="document.title=1">'
KINDS_OF_PAGE = (
    *("", "orders/", "reference/", "reference/shop/", "reference/shop/shop/"),
    *("source/shop.proto/", "ref/"),
)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    files = {
        "pages/index.md": "# Shop\nHello.\n::: drop\n## Files\n::: formats\n::: samples",
        "pages/orders.md": GUIDE,
        "schemas/trap.proto": f'syntax = "proto3";\n// {HOSTILE}\nmessage Trap {{}}',
        "samples/samples.toml": '[[sample]]\nid = "one"\ntitle = "One order"\nformat = "order"\n'
        'files = [{ name = "one.order", source = "one.txtpb" }]',
        "samples/one.txtpb": 'id: "A1" state: SHIPPED',
    }
    base = tmp_path_factory.mktemp("shop")
    build(shop(base / "source", files), base / "site")
    return base / "site"


@pytest.fixture
def host(folder):
    with serve(folder) as host:
        yield host


def background(page):
    return page.evaluate("getComputedStyle(document.body).backgroundColor")


@pytest.mark.parametrize(
    ("query", "name"),
    [
        ("tensor_content", "tensorflow.TensorProto.tensor_content"),
        ("DT_BFLOAT16", "tensorflow.DataType.DT_BFLOAT16"),
        ("onnx.TensorProto", "onnx.TensorProto"),
        ("nodedef.op", "tensorflow.NodeDef.op"),
        ("NodeDefs", "tensorflow.NodeDef"),
        ("tensorContent", "tensorflow.TensorProto.tensor_content"),
        ("whoever loads the model choose", "tensorflow.SavedResource.device"),
        ("BundleEntyrProto", "tensorflow.BundleEntryProto"),
    ],
)
def test_search_leads_to_a_definition_from_the_keyboard(page, site_url, query, name):
    page.goto(f"{site_url}reference/")
    page.keyboard.press("/")
    page.keyboard.type(query)
    page.keyboard.press("Enter")
    page.wait_for_url("**/#*")
    expect(page.locator(":target")).to_have_id(name)
    expect(page.locator(":target")).to_be_in_viewport()


def test_search_loads_on_first_focus_and_shows_comments_as_text(page, host):
    page.goto(host.url)
    assert not [path for path in host.requests if re.search("search-|minisearch", path)]
    box = page.get_by_role("combobox")
    box.fill("trap")
    expect(page.get_by_role("option").first).to_contain_text(HOSTILE)
    assert accessibility_violations(page) == []
    box.press("ArrowDown")
    expect(page.get_by_role("option").nth(1)).to_have_attribute("aria-selected", "true")
    box.fill("zzzzzz")
    expect(page.get_by_role("status")).to_have_text("Nothing matches “zzzzzz”.")
    box.fill("pence")
    page.get_by_role("option").filter(has_text="shop.Order.Line").click()
    expect(page.locator(":target")).to_have_id("shop.Order.Line.price")
    expect(page.get_by_role("listbox")).to_be_hidden()


@pytest.mark.parametrize(
    ("query", "title"), [("tf.train.Example", "Example"), ("SavedModels", "SavedModel")]
)
def test_search_knows_what_people_call_a_format(page, site_url, query, title):
    page.goto(site_url)
    page.get_by_role("combobox").fill(query)
    expect(page.get_by_role("option").first.locator(".title")).to_have_text(title)


def test_graphdefs_page_gives_its_history_and_leads_to_its_look_alikes(page, site_url):
    page.goto(f"{site_url}formats/graphdef/")
    expect(page.locator("main")).to_contain_text(re.compile("graph format since.*November 2015"))
    alike = page.locator("main p", has_text="look much like it").get_by_role("link")
    expect(alike).to_have_text(["ONNX graph", "ONNX model"])
    alike.first.click()
    expect(page.locator("h1")).to_contain_text("ONNX graph")


def test_searching_does_not_scroll_the_page(page, site_url):
    page.goto(f"{site_url}tensorflow/graphs/")
    page.evaluate("scrollTo({ top: 2000, behavior: 'instant' })")
    page.keyboard.press("/")
    page.keyboard.type("tensor", delay=20)
    expect(page.get_by_role("option").nth(20)).to_be_attached()
    for _ in range(20):
        page.keyboard.press("ArrowDown")
    expect(page.get_by_role("option").nth(20)).to_be_in_viewport()
    assert page.evaluate("scrollY") == 2000


def test_closing_the_menu_follows_no_link_beneath_it(new_page, host):
    page = new_page(viewport=PHONE, has_touch=True)
    page.goto(host.url)
    page.evaluate("""document.querySelector("main").append(Object.assign(document.createElement("a"),
      { href: "#beneath", style: "position: fixed; inset: 100px 0 0" }))""")
    page.get_by_role("button", name="Menu").tap()
    for address in (host.url, f"{host.url}#beneath"):
        page.touchscreen.tap(PHONE["width"] - 5, 400)
        expect(page.get_by_role("navigation", name="Site")).to_be_hidden()
        expect(page).to_have_url(address)


def test_search_says_when_its_index_fails_and_then_recovers(page, host):
    page.goto(host.url)
    host.faults[".json"] = 503
    page.get_by_role("combobox").fill("ord")
    expect(page.get_by_role("status")).to_have_text("The search index did not load.")
    host.faults.clear()
    page.get_by_role("combobox").fill("order")
    expect(page.get_by_role("option").first).to_contain_text("Order")


def test_the_theme_follows_the_system_until_the_reader_chooses(new_page, host):
    page = new_page(color_scheme="light")
    page.goto(host.url)
    light = background(page)
    page.emulate_media(color_scheme="dark")
    dark = background(page)
    assert (light, dark) == ("rgb(255, 255, 255)", "rgb(20, 22, 28)")
    page.get_by_role("button", name="Dark theme").click()
    page.goto(f"{host.url}orders/")
    assert background(page) == light


def test_a_phone_without_javascript_can_read_and_navigate(new_page, host):
    page = new_page(java_script_enabled=False, viewport=PHONE)
    page.goto(host.url)
    expect(page.get_by_role("combobox")).to_be_hidden()
    page.get_by_role("button", name="Menu").click()
    page.get_by_role("navigation", name="Site").get_by_role("link", name="Orders").click()
    page.get_by_role("link", name="State", exact=True).first.click()
    expect(page.locator(":target")).to_contain_text("Handed to the carrier.")
    page.get_by_role("link", name="Explorer").click()
    assert "it needs JavaScript" in page.inner_text("main")


def test_pages_link_to_each_other_on_disk(page, folder):
    page.goto((folder / "index.html").as_uri())
    page.get_by_role("link", name="Orders").first.click()
    expect(page.locator("h1")).to_have_text("Orders")


def test_ref_leads_to_a_definition_wherever_it_is(page, host):
    for name, address in [("shop.Order.id", "orders/"), ("Trap", "reference/no-package/trap/")]:
        page.goto(f"{host.url}ref/#{name}")
        expect(page).to_have_url(f"{host.url}{address}#{name}")
    for name in ("shop.Order.gone", "constructor"):
        page.goto(f"{host.url}ref/#{name}")
        expect(page.locator("main")).to_contain_text(f"Nothing in these schemas is named {name}.")


@pytest.mark.parametrize(
    "options", [{"color_scheme": "light"}, {"color_scheme": "dark", "viewport": PHONE}]
)
def test_every_kind_of_page_is_accessible_and_fits_the_window(new_page, host, options):
    page = new_page(**options)
    for address in KINDS_OF_PAGE:
        page.goto(host.url + address)
        assert accessibility_violations(page) == [], address
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth"), address


def test_the_heaviest_page_is_light_and_loads_none_of_the_explorer(page, site_folder):
    def weight(path):
        return len(gzip.compress(path.read_bytes(), 6))

    heaviest = max(site_folder.rglob("index.html"), key=weight).relative_to(site_folder)
    with serve(site_folder) as host:
        page.goto(host.url + heaviest.as_posix(), wait_until="networkidle")
    assert [path for path in host.requests[1:] if "assets/theme-" not in path] == []
    assert sum(weight(site_folder / path) for path in host.requests) < 100_000


def test_a_file_dropped_on_a_page_opens_there_even_after_a_failed_load(page, host, folder):
    page.goto(f"{host.url}orders/")
    host.faults["main.js"] = 503
    page.evaluate("""() => {
      const dataTransfer = new DataTransfer();
      dataTransfer.items.add(new File([], "a"));
      document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
    }""")
    expect(page.get_by_role("alert")).to_contain_text("The explorer did not load.")
    host.faults.clear()
    explorer = Explorer(page).drop(folder / "samples/one/one.order")
    assert (explorer.state, explorer.format, page.url) == ("ready", "order", f"{host.url}orders/")
    assert explorer.root.bounding_box() == {"x": 0, "y": 0, **page.viewport_size}


def test_samples_and_worked_bytes_open_in_the_explorer(page, host):
    explorer = Explorer(page)
    for address, link, shown in [
        ("", "One order", "one.order"),
        ("orders/", "Open in", "2 records"),
    ]:
        page.goto(host.url + address)
        page.get_by_role("link", name=link).click()
        expect(explorer.root).to_have_attribute("data-state", "ready", timeout=TIMEOUT_MS)
        expect(explorer.root).to_contain_text(shown)
