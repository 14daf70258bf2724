"""The pages of an API, as its caller meets them."""

import pytest
from playwright.sync_api import expect

from support import protos
from support.browser import TIMEOUT_MS, Explorer, accessibility_violations, serve
from wirebook.site import build

expect.set_options(timeout=TIMEOUT_MS / 4)

METHODS = "".join(
    f'rpc Do{n}(Job) returns (Job) {{ option (google.api.http).get = "/v1/{{name}}:do{n}"; }}'
    for n in range(13)
)
JOB = """
message Job {
  // Short.
  string name = 1;
  // Like this:
  //
  // ```
  // a line of code that is a good deal longer than the column of meanings has room for
  // ```
  int32 retries = 2;
}
"""
FILES = {
    "v2/jobs.proto": f"""package jobs.v2; import "google/api/annotations.proto";
        {JOB} service Jobs {{ {METHODS} }}""",
    **{f"v{n}/old.proto": f"package jobs.v1beta{n}; {JOB}" for n in range(3, 16)},
}


@pytest.fixture(scope="module")
def url(tmp_path_factory):
    base = tmp_path_factory.mktemp("jobs")
    build(protos.write(base / "source", FILES), base / "site")
    with serve(base / "site") as host:
        yield host.url


def test_a_method_is_found_at_its_anchor_on_its_services_page(page, url):
    page.goto(f"{url}reference/jobs.v2/jobs/#jobs.v2.Jobs.Do7")
    page.wait_for_url(f"{url}reference/jobs.v2/jobs/do7/#jobs.v2.Jobs.Do7")
    assert accessibility_violations(page) == []


def test_code_gets_the_width_of_the_table_and_an_example_opens(page, url):
    page.goto(f"{url}reference/jobs.v2/jobs/")
    code = page.locator('[id="jobs.v2.Job.retries"] pre')
    assert code.evaluate("(pre) => pre.scrollWidth <= pre.clientWidth && pre.clientWidth > 700")
    page.get_by_text("Example, with made-up values").click()
    page.get_by_role("link", name="Open in explorer").click()
    page.wait_for_selector('#explorer[data-state="ready"]')
    expect(Explorer(page).settle().root).to_contain_text("my-name")


def test_search_puts_the_newest_version_first(page, url):
    page.goto(url)
    assert accessibility_violations(page) == []
    page.get_by_role("combobox").fill("retries")
    expect(page.get_by_role("option").first).to_contain_text("jobs.v2.Job")
