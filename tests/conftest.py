import pytest
from hypothesis import HealthCheck, settings

from support import shared
from support.documents import builtin_schema

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


QUICK_BROWSER_TESTS = (
    "basic_views",
    "bytes",
    "models",
    "opening",
    "own_schemas",
    "promise",
    "saving",
)
"""The other files of tests/browser build sites of their own or start Python often, so are heavy."""


def pytest_make_parametrize_id(val, argname):
    """Bytes stay out of test names. Some hold the time, as gzip's do, and workers must agree."""
    return argname if isinstance(val, bytes) else None


def pytest_collection_modifyitems(items):
    for item in items:
        is_quick = item.path.stem.removeprefix("test_") in QUICK_BROWSER_TESTS
        if item.path.parent.name == "browser" and not is_quick:
            item.add_marker(pytest.mark.heavy)
    # The longest file goes first, so that in a parallel run it is not left to finish alone.
    items.sort(key=lambda item: item.path.name != "test_damaged_samples.py")


@pytest.fixture(scope="session")
def schema():
    return builtin_schema()


@pytest.fixture(scope="session")
def corpus():
    if not shared.CORPUS.is_dir():
        pytest.skip("the corpus is absent; set WIREBOOK_SHARED")
    return shared.CORPUS


@pytest.fixture(scope="session")
def awkward():
    if not shared.AWKWARD.is_dir():
        pytest.skip("the awkward files are absent; set WIREBOOK_SHARED")
    return shared.AWKWARD
