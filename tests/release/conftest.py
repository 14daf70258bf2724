import pytest

from release.public import STORED_SITE, run


@pytest.fixture(scope="session")
def builtin_site(tmp_path_factory):
    """What a bare `wirebook build` writes."""
    folder = tmp_path_factory.mktemp("built-in")
    run("build", folder=folder)
    return folder / "site"


@pytest.fixture(scope="session")
def samples(builtin_site):
    return builtin_site / "samples"


@pytest.fixture(scope="session")
def stored_site(tmp_path_factory):
    output = tmp_path_factory.mktemp("stored") / "site"
    run("build", STORED_SITE, "--output", output)
    return output
