"""Driving a page's session without a browser."""


def finish(session):
    """Wait for the jobs that it has now."""
    for job in session.jobs:
        job.follow()
