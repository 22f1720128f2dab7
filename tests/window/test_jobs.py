"""The job queue, with no window."""

import threading
from queue import SimpleQueue

import pytest

from painscope.session.jobs import JobQueue, Latest, Priority


@pytest.fixture
def queue():
    """The queue, and a function that plays the main thread until no job is left."""
    posted = SimpleQueue()
    jobs = JobQueue(posted.put)

    def finish():
        while jobs.unfinished:
            posted.get(timeout=10)()

    yield jobs, finish
    jobs.stop()


def test_a_long_job_holds_up_no_urgent_one_and_gives_way_to_a_newer_one(queue):
    (jobs, finish), order, pictured, overtaken = queue, [], threading.Event(), threading.Event()

    def video():
        assert pictured.wait(10) and overtaken.wait(10)
        jobs.give_way()
        order.append("video")

    jobs.submit(Priority.ANALYSIS, video, first=True)
    jobs.submit(Priority.ANALYSIS, lambda: order.append("photo"), first=True)
    overtaken.set()
    jobs.submit(Priority.PICTURE, lambda: (order.append("picture"), pictured.set()))
    finish()
    assert order == ["picture", "photo", "video"]


def test_the_most_urgent_of_a_lane_goes_first_and_a_failure_stops_no_other(queue):
    (jobs, finish), order, go_on = queue, [], threading.Event()
    jobs.failed.connect(lambda message, _: order.append("ZeroDivisionError" in message))
    jobs.submit(Priority.VIEW, lambda: go_on.wait(10) / 0, lane="one")
    for priority in (Priority.EXPORT, Priority.EDIT):
        jobs.submit(priority, lambda priority=priority: priority, order.append, lane="one")
    go_on.set()
    finish()
    assert order == [True, Priority.EDIT, Priority.EXPORT]


def test_many_requests_make_two_jobs(queue):
    (jobs, finish), state, shown = queue, [0], []
    latest = Latest(jobs, Priority.VIEW, lambda: lambda now=state[0]: now, shown.append)
    for state[0] in range(50):
        latest.request()
    finish()
    assert shown == [0, 49]
