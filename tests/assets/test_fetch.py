import shutil
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from support.browser import serve
from wirebook.assets import store
from wirebook.assets.fetch import fetch, location
from wirebook.assets.lock import Asset, locked
from wirebook.errors import BuildError

FILES = {"a.js": b"export const a = 1;", "dist/b.js": b"export const b = 2;"}

pytestmark = pytest.mark.usefixtures("empty_cache")


@pytest.fixture
def cdn(tmp_path, monkeypatch):
    """Serves FILES to a machine without npm."""
    monkeypatch.setenv("PATH", "")
    for name, content in FILES.items():
        store.keep(tmp_path / "cdn/1.0" / name, content)
    with serve(tmp_path / "cdn") as host:
        yield host


@pytest.fixture
def asset(cdn):
    hashes = {name: store.sha256(content) for name, content in FILES.items()}
    return Asset(
        name="tiny", version="1.0", registry="npm", files=hashes, cdn=cdn.url + "{version}/"
    )


def test_builds_at_the_same_time_share_one_download(asset, cdn):
    reports = []
    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(lambda _: fetch(asset, reports.append), range(4)))
    assert results == [FILES] * 4
    assert reports == ["Fetching tiny 1.0"]
    assert len(cdn.requests) == len(FILES)


def test_a_download_with_the_wrong_hash_is_refused_and_not_cached(asset, cdn):
    cdn.faults["b.js"] = b"tampered"
    with pytest.raises(BuildError, match=f"dist/b.js has SHA-256 {store.sha256(b'tampered')}"):
        fetch(asset, print)
    assert not location(asset).exists()
    cdn.faults.clear()
    assert fetch(asset, print) == FILES


def test_a_damaged_cache_is_fetched_again(asset):
    fetch(asset, print)
    (location(asset) / "a.js").write_bytes(b"")
    assert fetch(asset, print) == FILES


def test_a_failed_download_says_what_to_do(asset, cdn):
    cdn.faults["a.js"] = 503
    with pytest.raises(BuildError, match=r"a\.js.*503.*install npm"):
        fetch(asset, print)


@pytest.mark.parametrize("name", ["lit-html", "platformdirs"])
def test_what_a_registry_gives_is_checked_too(name):
    asset = locked()[name]
    if asset.registry == "npm" and not shutil.which("npm"):
        pytest.skip("needs npm")
    first, right = next(iter(asset.files.items()))
    wrong = replace(asset, files={**asset.files, first: "0" * 64})
    with pytest.raises(BuildError, match=f"{first} has SHA-256 {right}"):
        fetch(wrong, print)
    assert not location(wrong).exists()
