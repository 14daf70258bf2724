"""Building a reference site from a generated tree, by Wirebook and by sabledocs."""

import os
import re
import shutil
import sys
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from bench import profiling
from bench.inputs.schemas import message_names
from bench.processes import WIREBOOK, timed
from wirebook.disk.locations import cache_folder


def wirebook(rig, workload, source):
    """With the browser's assets cached, and nothing else: the schemas are compiled every time."""
    _cache_assets()
    with TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "cache").mkdir()
        (folder / "cache/browser").symlink_to(cache_folder() / "browser")
        command = WIREBOOK
        if rig.profile_lines:
            (folder / "main.py").write_text(WIREBOOK[-1], encoding="utf-8")
            command = (sys.executable, "-m", "cProfile", "-o", "profile", "main.py")
        environment = {**os.environ, "WIREBOOK_CACHE": str(folder / "cache")}
        finished = timed(*command, "build", workload.path / source, cwd=folder, env=environment)
        if rig.profile_lines:
            profiling.print_saved(folder / "profile", rig.profile_lines)
        _assert_documented(folder / "site", workload)
    return finished


@cache
def _cache_assets():
    """A site without lenses has a snapshot of its own, so the built-in site would not do."""
    with TemporaryDirectory() as folder:
        Path(folder, "empty.proto").write_text('syntax = "proto3"; message M {}', encoding="utf-8")
        timed(*WIREBOOK, "build", "empty.proto", cwd=folder)


def sabledocs(workload):
    """With its default settings, from a descriptor set that is already compiled."""
    program = os.environ.get("WIREBOOK_SABLEDOCS") or shutil.which("sabledocs")
    assert program, "sabledocs was not found. `python3 build.py bench` installs it."
    with TemporaryDirectory() as folder:
        shutil.copy(workload.path / "descriptor.pb", folder)
        finished = timed(program, cwd=folder)
        _assert_documented(Path(folder, "sabledocs_output"), workload)
    return finished.seconds


def _assert_documented(site, workload):
    anchors = set()
    for page in site.rglob("*.html"):
        anchors.update(
            re.findall(r'id="(?:message-)?(acme\.[\w.]+)"', page.read_text(encoding="utf-8"))
        )
    missing = set(message_names(workload.count)) - anchors
    assert not missing, f"{len(missing)} messages have no section, such as {min(missing)}."
