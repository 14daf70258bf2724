"""What the rows share: a fresh build of the site, a browser, and the options of this run."""

from contextlib import ExitStack, contextmanager
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory

from bench import profiling
from support.browser import TIMEOUT_MS, await_service_worker, build_site, chromium, serve
from support.probe import ProbedExplorer

_WINDOW = {"width": 1920, "height": 1200}
"""Large enough for ten charts, since only those in sight are drawn."""


class Rig(ExitStack):
    """Each part is started when a row first needs it."""

    def __init__(self, with_peers, profile_lines):
        super().__init__()
        self.with_peers = with_peers
        self.profile_lines = profile_lines
        """How much of each profile to print; zero to take none."""

    @cached_property
    def site(self):
        folder = build_site(Path(self.enter_context(TemporaryDirectory())) / "site")
        if self.profile_lines:
            profiling.expose_interpreter(folder)
        return folder

    @cached_property
    def host(self):
        return self.enter_context(serve(self.site))

    @cached_property
    def browser(self):
        return self.enter_context(chromium())

    def peer(self, measure, *arguments):
        return measure(*arguments) if self.with_peers else None

    @contextmanager
    def page(self):
        """In a profile of its own, so that no run inherits caches or compiled code.

        Unlike a test's `Visitor`, it reports no requests: hearing of them takes a core.
        """
        with self.browser.new_context(viewport=_WINDOW) as context:
            context.set_default_timeout(TIMEOUT_MS)
            yield context.new_page()

    @contextmanager
    def explorer(self, *warm_up):
        """With the runtime up and idle, after it has opened the small files `warm_up`."""
        url = self.host.url
        with self.page() as page:
            explorer = ProbedExplorer(page).visit(url)
            await_service_worker(page)
            explorer.choose(*warm_up).seconds_to("settled")
            yield explorer

    @contextmanager
    def profiled(self, explorer):
        if self.profile_lines:
            with profiling.in_worker(explorer.page, self.profile_lines):
                yield
        else:
            yield
