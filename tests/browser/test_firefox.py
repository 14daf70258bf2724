"""Getting files in and out of the explorer in Firefox, whose ways of doing so are its own."""

import pytest

from support.browser import TIMEOUT_MS
from support.events import curve, write_runs

pytestmark = pytest.mark.heavy

READY = '#explorer[data-state="ready"][aria-busy="false"]'

# These two run in the browser's own window, and not in the page.
DRAG = """
const [path, type] = arguments;
const file = Cc["@mozilla.org/file/local;1"].createInstance(Ci.nsIFile);
file.initWithPath(path);
const service = Cc["@mozilla.org/widget/dragservice;1"].getService(Ci.nsIDragService);
if (type === "dragenter") {
  service.startDragSessionForTests(window, service.DRAGDROP_ACTION_COPY);
  const transfer = new DataTransfer();
  transfer.mozSetDataAt("application/x-moz-file", file, 0);
  transfer.effectAllowed = "copy";
  service.getCurrentSession(window).dataTransfer = transfer;
}
const session = service.getCurrentSession(window);
if (type === "end") return session?.endDragSession(true);
const event = document.createEvent("DragEvent");
const [x, y] = [500, 400];
event.initDragEvent(type, true, true, window, 0, mozInnerScreenX + x, mozInnerScreenY + y, x, y,
  false, false, false, false, 0, null, session.dataTransfer);
windowUtils.dispatchDOMEventViaPresShellForTesting(gBrowser.selectedBrowser, event);
"""
PREPARE = """
Services.prefs.setIntPref("browser.download.folderList", 2);
Services.prefs.setStringPref("browser.download.dir", arguments[0]);
Services.prefs.setBoolPref("browser.download.alwaysOpenPanel", false);
// Back then loads the page afresh, as it does once a page has left the browser's memory.
Services.prefs.setIntPref("browser.sessionhistory.max_total_viewers", 0);
"""


def in_window(firefox, script, *arguments):
    with firefox.context(firefox.CONTEXT_CHROME):
        firefox.execute_script(script, *arguments)


def test_a_dropped_folder_opens_outlasts_back_and_is_saved(firefox, site_url, tmp_path):
    from selenium.webdriver.support.wait import WebDriverWait

    def find(selector):
        return firefox.find_element("css selector", selector)

    logs = write_runs(tmp_path / "logs", train=curve("loss", [1, 2]), test=curve("loss", [3]))
    in_window(firefox, PREPARE, str(tmp_path))
    firefox.set_window_size(1400, 900)
    firefox.get(f"{site_url}explorer/")
    find('#explorer[data-state="idle"]')
    for step in ("dragenter", "dragover"):
        in_window(firefox, DRAG, str(logs), step)
    find("#explorer[data-dropping]")
    for step in ("dragover", "drop", "end"):
        in_window(firefox, DRAG, str(logs), step)
    assert "2 runs" in find(f"{READY} .board-status").text

    firefox.get(f"{site_url}reference/")
    firefox.back()
    find(f"{READY} .download button").click()
    saved = tmp_path / "scalars.csv"
    WebDriverWait(firefox, TIMEOUT_MS / 1000).until(lambda _: saved.exists() and saved.read_text())
    rows = [line.split(",") for line in saved.read_text().split()[1:]]
    assert sorted((run, float(value)) for run, _, _, _, value in rows) == [
        ("test", 3),
        ("train", 1),
        ("train", 2),
    ]
