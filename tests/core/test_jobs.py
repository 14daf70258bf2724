import pytest

from wirebook_explorer.core.jobs import Progress, Shared, finish


def test_a_shared_job_runs_once_and_survives_a_cancelled_waiter():
    steps = []

    def count():
        for step in range(3):
            steps.append(step)
            yield Progress("Counting", step, 3)
        return "done"

    shared = Shared(count)
    cancelled = shared.wait()
    next(cancelled)
    cancelled.close()
    assert [finish(shared.wait()), finish(shared.wait()), steps] == ["done", "done", [0, 1, 2]]


def test_every_waiter_learns_of_a_failure():
    shared = Shared(lambda: (Progress(str(1 / 0)) for _ in "x"))
    for _ in range(2):
        with pytest.raises(ZeroDivisionError):
            finish(shared.wait())
