import pytest

from support.bucket import serving_a_bucket


@pytest.fixture(scope="module")
def served_bucket():
    with serving_a_bucket() as bucket:
        yield bucket


@pytest.fixture
def bucket(served_bucket):
    served_bucket.sent, served_bucket.meddle = [], None
    return served_bucket
