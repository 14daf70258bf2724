"""Building a site, serving it on the loopback address, and driving it in Chromium."""

import os
import shutil
import subprocess
import sys
import threading
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import urlsplit

from wirebook.assets.fetch import fetch
from wirebook.assets.lock import locked

SUB_PATH = "/some/where/"
TIMEOUT_MS = 60_000
"""Only a hang should ever reach this."""

_WIDE = {"width": 1440, "height": 900}

_NOTE_NEXT_OPENING = """() => {
  window.opening = new Promise((resolve) => {
    const observer = new MutationObserver((changes) => {
      if (!changes.some((change) => change.oldValue === "opening")) return;
      observer.disconnect();
      resolve();
    });
    observer.observe(document, {
      subtree: true, attributeFilter: ["data-state"], attributeOldValue: true,
    });
  });
}"""
_AWAIT_OPENING = """(limit) => new Promise((resolve, reject) => {
  window.opening.then(resolve);
  setTimeout(() => reject(new Error("The explorer never finished opening")), limit);
})"""
_SETTLED = '#explorer:is([data-state="idle"], [data-state="ready"], [data-state="failed"])'


def build_site(output, source=None):
    """Run `wirebook build` as a user would. Returns `output`."""
    command = [sys.executable, "-c", "from wirebook.cli import main; main()", "build"]
    arguments = [*([source] if source else []), "-o", output]
    result = subprocess.run([*command, *arguments], capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
    return Path(output)


class Host(ThreadingHTTPServer):
    """A static host. A test may change its attributes while it runs."""

    def __init__(self, folder, handler=None):
        super().__init__(("127.0.0.1", 0), handler or Handler)
        self.folder = folder
        self.url = f"http://127.0.0.1:{self.server_port}{SUB_PATH}"
        self.requests = []
        """The paths asked for, relative to `url`."""
        self.offline = False
        """Drop every connection unanswered."""
        self.cacheable = True
        """Whether the browser's own cache may keep what is sent."""
        self.faults = {}
        """A piece of a path, to the status or the bytes to answer with."""

    def handle_error(self, request, client_address):
        if not isinstance(sys.exception(), ConnectionError):
            super().handle_error(request, client_address)


class Handler(SimpleHTTPRequestHandler):
    def do_GET(self):
        if self.server.offline:
            return
        path = self.path.removeprefix(SUB_PATH)
        self.server.requests.append(path)
        fault = next((f for piece, f in self.server.faults.items() if piece in path), None)
        if path == self.path or isinstance(fault, int):
            self.send_error(fault or 404)
        elif fault is not None:
            self.send_response(200)
            self.end_headers()
            self.wfile.write(fault)
        else:
            super().do_GET()

    def end_headers(self):
        if not self.server.cacheable:
            self.send_header("Cache-Control", "no-store")
        super().end_headers()

    def translate_path(self, path):
        self.directory = str(self.server.folder)
        return super().translate_path("/" + path.removeprefix(SUB_PATH))

    def log_message(self, *arguments):
        pass


@contextmanager
def serve(folder, handler=None):
    """Serve a built site under a sub-path. Yields the Host, whose `url` ends in a slash."""
    with Host(folder, handler) as host:
        threading.Thread(target=partial(host.serve_forever, 0.05), daemon=True).start()
        try:
            yield host
        finally:
            host.shutdown()


@contextmanager
def chromium():
    """The browser that `build.py` found, else the one on PATH, else Playwright's own."""
    from playwright.sync_api import sync_playwright

    path = os.environ.get("WIREBOOK_CHROMIUM") or shutil.which("chromium")
    no_other_host = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=path, args=[no_other_host])
        try:
            yield browser
        finally:
            browser.close()


class Visitor:
    """A new browser profile with one page, and a record of what no page should ever do."""

    def __init__(self, browser, **options):
        self.context = browser.new_context(**{"viewport": _WIDE, **options})
        self.context.set_default_timeout(TIMEOUT_MS)
        self.offences = []
        self._visited = set()
        self.context.on("request", self._check_request)
        self.context.on("console", self._check_message)
        self.context.on("weberror", lambda e: self.offences.append(e.error.stack or str(e.error)))
        self.page = self.context.new_page()

    def assert_well_behaved(self):
        offences, self.offences = self.offences, []
        assert not offences, "\n".join(offences)

    def _check_request(self, request):
        address = urlsplit(request.url)
        if address.hostname == "127.0.0.1" and request.is_navigation_request():
            self._visited.add(address.netloc)
        if address.netloc and address.netloc not in self._visited:
            self.offences.append(f"A request left the origin: {request.url}")

    def _check_message(self, message):
        if message.type == "error" and "Content Security Policy" in message.text:
            self.offences.append(message.text)


class Explorer:
    """The explorer in one page, as a user handles it."""

    def __init__(self, page):
        self.page = page
        self.root = page.locator("#explorer")

    @property
    def state(self):
        return self.root.get_attribute("data-state")

    @property
    def format(self):
        return self.root.get_attribute("data-format")

    @property
    def message(self):
        return self.root.get_attribute("data-message")

    def visit(self, site_url, fragment=""):
        self.page.goto(f"{site_url}explorer/{fragment}")
        return self.settle()

    def open(self, *paths):
        """Choose files, or drop a folder, and wait until all is drawn."""
        if any(Path(path).is_dir() for path in paths):
            return self.drop(*paths)
        with self.opening():
            self.page.locator("#open-file").set_input_files(paths)
        return self

    def open_bytes(self, data, name="input.bin"):
        file = {"name": name, "mimeType": "application/octet-stream", "buffer": data}
        with self.opening():
            self.page.locator("#open-file").set_input_files(file)
        return self

    def drop(self, *paths):
        """Drag files or folders from the desktop onto the page, whichever page it is."""
        files = [str(Path(path).resolve()) for path in paths]
        drag = {"x": 200, "y": 300, "data": {"items": [], "files": files, "dragOperationsMask": 1}}
        devtools = self.page.context.new_cdp_session(self.page)
        with self.opening():
            for kind in ("dragEnter", "dragOver", "drop"):
                devtools.send("Input.dispatchDragEvent", {"type": kind, **drag})
        devtools.detach()
        return self

    @contextmanager
    def opening(self):
        """Around anything that opens a file, since the last file's state would pass for its own."""
        self.page.evaluate(_NOTE_NEXT_OPENING)
        yield
        self.page.evaluate(_AWAIT_OPENING, TIMEOUT_MS)
        self.settle()

    @property
    def documents(self):
        """The buttons that each show one of the open documents."""
        return self.root.locator(".documents-name")

    def close_all(self):
        """Even those that have unsaved edits."""
        for _ in range(self.documents.count()):
            self.root.locator(".documents li > .x-button").first.dispatch_event("click")
            if (discard := self.root.get_by_role("button", name="Discard the edits")).count():
                with_it = self.documents.count()
                discard.click()
                self.documents.nth(with_it - 1).wait_for(state="detached")
        return self.settle()

    def tab(self, name):
        self.root.get_by_role("tab", name=name).first.click()
        return self.settle()

    def settle(self):
        """Wait until no work is left and its results are drawn."""
        self.page.locator(f'{_SETTLED}:not([aria-busy="true"])').wait_for(state="attached")
        return self


def end_worker(page):
    """End the parser's worker, and not the one that lays out graphs."""
    runs_python = 'performance.getEntries().some((entry) => entry.name.endsWith(".wasm"))'
    parser = next(worker for worker in reversed(page.workers) if worker.evaluate(runs_python))
    parser.evaluate("void setTimeout(close)")


def await_service_worker(page):
    """Wait until it has kept the explorer and taken charge of the page."""
    script = """(limit) => new Promise((resolve, reject) => {
      navigator.serviceWorker.oncontrollerchange = () => resolve();
      if (navigator.serviceWorker.controller) resolve();
      setTimeout(() => reject(new Error("No service worker took charge")), limit);
    })"""
    page.evaluate(script, TIMEOUT_MS)


def accessibility_violations(page):
    """What axe-core finds wrong with the page as it stands, one line for each element."""
    if not page.evaluate("'axe' in window"):
        page.evaluate(fetch(locked()["axe-core"], print)["axe.min.js"].decode())
    violations = page.evaluate("async () => (await axe.run()).violations")
    return [
        f"{violation['id']} at {node['target']}: {node['failureSummary']}"
        for violation in violations
        for node in violation["nodes"]
    ]
