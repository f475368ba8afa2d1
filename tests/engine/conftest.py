import time

import pytest


@pytest.fixture
def time_zone():
    """Call it with a POSIX rule to set this computer's zone for one test."""
    if not hasattr(time, "tzset"):
        pytest.skip("the time zone cannot be set here")
    with pytest.MonkeyPatch.context() as patch:

        def move_to(rule):
            patch.setenv("TZ", rule)
            time.tzset()

        yield move_to
    time.tzset()
