"""A built site on a real nginx, with the media types and the worker's rights that it comes with."""

import os
import re
import socket
import subprocess
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
from playwright.sync_api import expect

from support.browser import TIMEOUT_MS, Explorer, await_service_worker, build_site
from support.programs import named_program

SETTINGS = """
daemon off;
{user}
pid {folder}/pid;
events {{}}
http {{
    include {types};
    default_type application/octet-stream;
    gzip on;
    access_log off;
    {scratch_folders}
    server {{
        listen 127.0.0.1:{port};
        root {folder}/html;
    }}
}}
"""
SCRATCH = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")


def stock_types(nginx):
    """The `mime.types` beside the settings file that this nginx was built to read."""
    about = subprocess.run([nginx, "-V"], capture_output=True, text=True).stderr
    options = dict(re.findall(r"--([\w-]+)=(\S+)", about))
    settings = Path(options.get("prefix", "/usr/local/nginx"), options.get("conf-path", "conf/_"))
    return settings.with_name("mime.types")


def unprivileged_user():
    """Under root, workers run as `nobody`. Systems differ in what they call that user's group."""
    import grp
    import pwd

    group = grp.getgrgid(pwd.getpwnam("nobody").pw_gid).gr_name
    return f"user nobody {group};" if os.geteuid() == 0 else ""


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


@pytest.fixture
def site_on_nginx():
    """Its address. Under root the workers are another user, who cannot enter pytest's folders."""
    nginx, port = named_program("WIREBOOK_NGINX"), free_port()
    with TemporaryDirectory() as name:
        folder = Path(name)
        folder.chmod(0o755)
        build_site(folder / "html/docs")
        scratch = " ".join(f"{kind}_temp_path {folder}/{kind};" for kind in SCRATCH)
        values = {"types": stock_types(nginx), "scratch_folders": scratch, "port": port}
        (folder / "nginx.conf").write_text(
            SETTINGS.format(folder=folder, user=unprivileged_user(), **values)
        )
        with subprocess.Popen([nginx, "-e", "stderr", "-c", folder / "nginx.conf"]) as server:
            try:
                while not (folder / "pid").exists():  # It is written once the port is open.
                    assert server.poll() is None, "nginx did not start"
                    time.sleep(0.05)
                yield f"http://127.0.0.1:{port}/docs/"
            finally:
                server.terminate()


@pytest.mark.heavy
def test_the_explorer_starts_is_kept_for_offline_use_and_reads_a_link_by_ranges(
    site_on_nginx, page
):
    explorer = Explorer(page).visit(site_on_nginx, "#sample=digits")
    assert (explorer.state, explorer.format) == ("ready", "tfrecord")
    await_service_worker(page)

    with page.context.expect_event("response", lambda response: response.status == 206):
        explorer.close_all().visit(site_on_nginx, "#url=samples/digits/digits.tfrecord")
    expect(explorer.root).to_have_attribute("data-format", "tfrecord", timeout=TIMEOUT_MS)
    expect(explorer.settle().root.get_by_role("alert")).to_have_count(0)
