import shutil

import pytest

from wirebook.assets import store, write_explorer


@pytest.fixture
def empty_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("WIREBOOK_CACHE", str(tmp_path / "cache"))


@pytest.fixture(scope="session")
def built(schema, tmp_path_factory):
    """A folder with the built-in site's explorer in it, and its ExplorerAssets."""
    site = tmp_path_factory.mktemp("explorer")
    return site, write_explorer(schema, site, print)


@pytest.fixture
def cache_without(built, tmp_path, monkeypatch):
    """Moves the test to a copy of the filled cache, less what these patterns name."""

    def copy(*patterns):
        shared = store.folder()
        monkeypatch.setenv("WIREBOOK_CACHE", str(tmp_path / "cache"))
        left_out = shutil.ignore_patterns(*patterns, "*.lock", "*.tmp")
        shutil.copytree(shared, store.folder(), ignore=left_out)

    return copy
