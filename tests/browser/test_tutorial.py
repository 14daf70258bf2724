"""The tutorial's steps, done as they are written, from an empty folder to a visitor's browser."""

import re
import shlex

from playwright.sync_api import expect

from support.browser import Explorer, serve
from support.command_line import run
from support.shared import ROOT
from support.sites import write

STEP = re.compile(r"(?ms)(?:`([\w./]+)`:\n\n)?^(`{3,})(\w+)\n(.*?)^\2$")


def test_its_steps_end_in_a_site_that_explains_a_ride(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, _, language, body in STEP.findall((ROOT / "docs/tutorial.md").read_text("utf-8")):
        if language != "console":
            write(tmp_path, {name: body})
            continue
        for command, printed in re.findall(r"(?m)^\$ wirebook (.*)\n((?:[^$].*\n)*)", body):
            result = run(*shlex.split(command))
            assert result.exit_code == 0, result.output
            assert not printed or result.stdout == printed

    with serve(tmp_path / "public") as host:
        page.goto(f"{host.url}ride/")
        expect(page.locator('[id="ride.Stop.place"]')).to_contain_text("an entry of Ride.places")
        explorer = Explorer(page).visit(host.url)
        explorer.open_bytes((tmp_path / "public/samples/sunday/sunday.ride").read_bytes(), "a.ride")
        assert explorer.format == "ride"
        expect(explorer.tab("Bytes").root.get_by_role("tree")).to_contain_text("Bakery at 12.4 km")
