"""The addresses that people link to from outside a site."""

import os
import re
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest
from playwright.sync_api import expect, sync_playwright

from release.public import COMMAND, STORED_SITE, markup

PAGES = {
    "": "explorer ref reference wire-format wrappers",
    "formats": "checkpoint debug-info events example fingerprint graphdef keras-metadata metagraph "
    "onnx-map onnx-model onnx-optional onnx-sequence onnx-tensor savedmodel tfrecord",
    "guides": "loss-curve read-a-savedmodel tfrecord-to-table what-is-this-file",
    "onnx": "containers devices models tensors types",
    "tensorflow": "checkpoints debug-info events examples full-types functions graphs keras "
    "object-graph plugins run-metadata saved-models structured-values tensors variables",
    "reference": "google.protobuf onnx tensorboard tensorboard.hparams tensorflow",
    "source": "onnx/onnx-ml.proto tensorflow/core/framework/graph.proto",
}
PATIENCE_MS = 60_000


@pytest.mark.parametrize("folder", PAGES)
def test_the_built_in_site_keeps_its_pages(folder, builtin_site):
    names = PAGES[folder].split()
    assert [n for n in names if not (builtin_site / folder / n / "index.html").is_file()] == []


def test_a_definition_is_anchored_by_its_full_name(builtin_site):
    assert 'id="tensorflow.NodeDef.op"' in markup(builtin_site, "tensorflow/graphs")


@pytest.fixture
def served():
    """The address at which `wirebook serve` has the stored site."""
    command = [*COMMAND, "serve", STORED_SITE, "--port", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            found = (re.search(r"http://127\.0\.0\.1:\d+/", line) for line in server.stderr)
            yield next(filter(None, found))[0]
        finally:
            server.terminate()


def follow_fragments(site):
    with sync_playwright() as playwright:
        program = os.environ.get("WIREBOOK_CHROMIUM") or shutil.which("chromium")
        no_other_host = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
        page = playwright.chromium.launch(executable_path=program, args=[no_other_host]).new_page()
        page.goto(f"{site}ref/#weather.Sky.RAINING")
        page.wait_for_url(f"{site}formats/readings/#weather.Sky.RAINING")
        for fragment, words in [
            ("sample=a-log", "calibrated"),
            ("hex=08D70F&as=weather.archive.Header", "2007"),
        ]:
            page.goto("about:blank")
            page.goto(f"{site}explorer/#{fragment}")
            expect(page.locator("body")).to_contain_text(words, timeout=PATIENCE_MS)


def test_fragments_find_a_definition_and_open_a_sample_or_bytes(served):
    # A thread can run only one Playwright, and other tests keep theirs for the whole run.
    with ThreadPoolExecutor(1) as thread:
        thread.submit(follow_fragments, served).result()
