"""The explorer with `probe.js` in its page, which times it and asks the worker what it used."""

from pathlib import Path

from support.browser import Explorer

SCRIPT = Path(__file__).with_suffix(".js")


class ProbedExplorer(Explorer):
    def __init__(self, page):
        super().__init__(page)
        page.add_init_script(path=SCRIPT)

    def choose(self, *paths, tab=None, drawn=None, then="null"):
        """Choose files, or one folder, without waiting for them to open.

        `tab` is pressed after the first view, and `drawn` selects what the mark of that name
        waits for. `then` is a call of the probe, whose result `outcome` gives: it starts in the
        page, since a round trip from here might outlast the work that it is about.
        """
        script = f"""([tab, drawn]) => {{
          probe.watch(tab, drawn);
          probe.outcome = probe.marks.first_view.then(() => {then});
        }}"""
        self.page.evaluate(script, [tab, drawn])
        is_folder = Path(paths[0]).is_dir()
        self.page.locator("#open-folder" if is_folder else "#open-file").set_input_files(paths)
        return self

    def seconds_to(self, mark):
        """Wait for `first_view`, `drawn` or `settled`, and give its time from the choice."""
        return self.page.evaluate("(mark) => probe.marks[mark]", mark)

    def outcome(self):
        return self.page.evaluate("probe.outcome")

    @property
    def heap_bytes(self):
        """WebAssembly memory never shrinks, so this is also the peak."""
        return self.page.evaluate("probe.stats()")["heapBytes"]

    @property
    def views_held(self):
        """Once the page has settled, and has had a turn to release what it no longer needs."""
        self.settle().page.evaluate("new Promise((resolve) => setTimeout(resolve))")
        return self.page.evaluate("probe.stats()")["viewsHeld"]

    @property
    def bytes_read(self):
        """From all files since the page was loaded."""
        return self.page.evaluate("probe.stats()")["bytesRead"]
