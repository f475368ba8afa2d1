"""Only what whyalike wrote is overwritten."""

import os
import subprocess

import pytest

from support.folders import command, picture_bytes, run
from support.pictures import xmp
from whyalike.engine import Cancelled, Library, WhyalikeError, contact_sheet, write_csv
from whyalike.engine.evaluation.plot import check_plot_path, plot_curves

HEADER = (
    '\ufeff"rank","name","path","distance","rgb",{}"seconds","width","height","bytes","taken"{}\r\n'
)
ROW = '1,"a.jpg","/a.jpg",0.0,0.0,{}"",4,3,99,""{}\r\n'
OURS = HEADER.format("", "") + ROW.format("", "")
FOREIGN = {
    "a table": b"rank,name,path,distance\r\n1,Ann,north,12\r\n",
    "an SVG": b'<svg xmlns="http://www.w3.org/2000/svg"/>',
    "a sidecar": xmp({}),
    "a picture": picture_bytes(0, "PNG"),
    "a damaged JPEG": bytes(4) + picture_bytes(0, "JPEG")[4:],
    "a column added": (HEADER.format("", ',"notes"') + ROW.format("", ',"good"')).encode(),
    "a column put in": (HEADER.format('"stars",', "") + ROW.format("5,", "")).encode(),
    "a note below": (OURS + '"ask about the first"\r\n').encode(),
}


@pytest.fixture(scope="module")
def library(sample_library):
    with Library.open(sample_library) as library:
        yield library


@pytest.fixture(scope="module")
def hits(library, samples):
    return library.search(next(samples.iterdir())).fused(top=5)


@pytest.fixture(params=["out.csv", "out.png", "out.jpg"])
def export(request, library, hits, tmp_path):
    out = tmp_path / request.param

    def write(count=5, **options):
        if out.suffix == ".csv":
            write_csv(hits[:count], out, **options)
        else:
            contact_sheet(library, {"Fused": hits[:count]}, out, **options)
        return out.read_bytes()

    return out, write


@pytest.mark.parametrize("content", FOREIGN)
def test_somebody_elses_file_is_kept(export, content):
    out, write = export
    out.write_bytes(FOREIGN[content])
    with pytest.raises(WhyalikeError, match="never overwritten"):
        write()
    assert out.read_bytes() == FOREIGN[content]


def test_an_empty_file_and_our_own_are_replaced_unless_cancelled(export):
    def cancel(progress):
        raise Cancelled

    out, write = export
    out.touch()
    mode = out.stat().st_mode
    assert write(0) != write(2) != (last := write(5))
    with pytest.raises(Cancelled):
        write(3, progress=cancel)
    assert (out.read_bytes(), out.stat().st_mode) == (last, mode)
    assert os.listdir(out.parent) == [out.name]


def test_the_table_of_an_earlier_release_is_replaced_through_a_link(hits, tmp_path):
    (tmp_path / "real.csv").write_bytes(OURS.encode())
    (tmp_path / "link.csv").symlink_to("real.csv")
    write_csv(hits, tmp_path / "link.csv")
    assert len((tmp_path / "real.csv").read_bytes().splitlines()) == 6


def test_a_full_disk_leaves_the_earlier_file(sample_library, hits, tmp_path):
    (out := tmp_path / "out.csv").write_bytes(OURS.encode())
    limit = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (500, 500))"
    full = run("search", hits[0].path, "--csv", out, "--library", sample_library, prelude=limit)
    assert full.returncode == 1 and "too large" in full.stderr
    assert (out.read_bytes(), os.listdir(tmp_path)) == (OURS.encode(), [out.name])


def test_a_table_goes_to_standard_output(sample_library, hits, tmp_path):
    (log := tmp_path / "log").write_text("earlier\n")
    options = "--csv", "/dev/stdout", "--library", sample_library
    with log.open("a") as stream:
        subprocess.run(command("search", hits[0].path, *options), stdout=stream, check=True)
    assert log.read_text("utf-8").startswith('earlier\n\ufeff"rank"')


@pytest.mark.parametrize(
    "arguments",
    [
        "search missing.jpg --csv",
        "search missing.jpg --sheet",
        "demo --sheet",
        "evaluate . --plot",
        "tune . --labels folders --plot",
    ],
)
def test_the_refusal_comes_before_any_work(cli, tmp_path, monkeypatch, arguments):
    monkeypatch.chdir(tmp_path)
    for seed in range(8):
        (tmp_path / f"class {seed % 2}").mkdir(exist_ok=True)
        (tmp_path / f"class {seed % 2}" / f"{seed}.png").write_bytes(picture_bytes(seed, "PNG"))
    code, out, err = cli(*arguments.split(), "class 0/0.png", "--library", "library")
    assert (code, out, "never overwritten" in err) == (1, "", True)
    assert not (tmp_path / "library").exists()


@pytest.mark.parametrize("name", ["plot.png", "plot.svg", "plot.PDF"])
def test_a_plot_replaces_only_a_plot_of_ours(tmp_path, name):
    from matplotlib.figure import Figure

    Figure().savefig(out := tmp_path / name)
    with pytest.raises(WhyalikeError, match="never overwritten"):
        check_plot_path(out)
    out.unlink()
    plot_curves({}, "First", out)
    first = out.read_bytes()
    plot_curves({}, "Second", out)
    assert out.read_bytes() != first
