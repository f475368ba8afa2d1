"""Downloads, by the real client from a small hub that the test serves."""

from dataclasses import replace

import pytest

from support.hub import FILE, WEIGHTS, serve_hub
from whyalike.engine.networks.prepared import model_cache
from whyalike.engine.runtime.errors import Cancelled, Paused, WhyalikeError
from whyalike.engine.runtime.progress import ignore_progress


@pytest.fixture
def hub(tmp_path, monkeypatch):
    with serve_hub(monkeypatch, tmp_path) as hub:
        yield hub


def fetch(progress=ignore_progress, **changes):
    return replace(FILE, **changes).fetch(progress)


def stopping(reason):
    def stop(progress):
        if progress.done:
            raise reason

    return stop


def test_a_download_reports_its_bytes_and_happens_once(hub, capfd):
    reports = []
    assert fetch(progress=reports.append).read_bytes() == WEIGHTS
    assert (reports[-1].done, reports[-1].total, reports[-1].unit) == (FILE.size, FILE.size, "B")
    assert fetch().read_bytes() == WEIGHTS
    assert (hub.starts, hub.other_requests) == ([0], [])
    assert capfd.readouterr().err == ""


def test_a_damaged_download_is_fetched_again(hub):
    fetch().write_bytes(b"rot")
    assert fetch().read_bytes() == WEIGHTS


def test_other_weights_than_the_pinned_ones_are_refused(hub):
    with pytest.raises(WhyalikeError, match="hash differs"):
        fetch(sha256="0" * 64)
    assert list(model_cache().iterdir()) == []


@pytest.mark.parametrize("change", [{"repo": "maker/gone"}, {"revision": "d" * 40}])
def test_another_model_or_revision_fails_in_one_line(hub, change):
    with pytest.raises(WhyalikeError, match=r"cannot download the model maker/.*404") as caught:
        fetch(**change)
    assert "\n" not in str(caught.value)


def test_a_download_can_be_cancelled(hub):
    with pytest.raises(Cancelled):
        fetch(progress=stopping(Cancelled))


@pytest.mark.parametrize("takes_ranges", [True, False])
def test_a_download_goes_on_after_a_pause(hub, takes_ranges):
    hub.takes_ranges = takes_ranges
    with pytest.raises(Paused):
        fetch(progress=stopping(Paused))
    path = fetch()
    assert path.read_bytes() == WEIGHTS
    assert (hub.starts[1] > 0) == takes_ranges
    assert list(model_cache().iterdir()) == [path]
