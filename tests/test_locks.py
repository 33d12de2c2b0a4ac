"""Two runs never write one folder at once, except as jobs of `--shard`."""

import subprocess
import sys

import pytest

from mstlink import InputError
from mstlink.corpora.io.locks import folder_lock


@pytest.mark.parametrize(
    ("first", "second"), [(None, None), (None, "1/2"), ("1/2", None), ("1/2", "1/2")]
)
def test_a_second_run_is_refused(tmp_path, first, second):
    with folder_lock(tmp_path, first):
        held = set(tmp_path.iterdir())
        with pytest.raises(InputError, match="another run is writing"):  # noqa: SIM117
            with folder_lock(tmp_path, second):
                pass
        assert set(tmp_path.iterdir()) == held
    assert not list(tmp_path.iterdir())


def test_jobs_with_different_shares_run_together(tmp_path):
    with folder_lock(tmp_path, "1/2"), folder_lock(tmp_path, "2/2"):
        assert len(list(tmp_path.iterdir())) == 2
    assert not list(tmp_path.iterdir())


def test_a_killed_run_leaves_no_lock(tmp_path):
    code = (
        "import sys; from mstlink.corpora.io.locks import folder_lock\n"
        "with folder_lock(sys.argv[1], '1/2'): print(flush=True); input()"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", code, tmp_path], **pipes) as process:
        process.stdout.readline()
        with pytest.raises(InputError, match="another run is writing"), folder_lock(tmp_path):
            pass
        process.kill()
    with folder_lock(tmp_path):
        pass
    assert not list(tmp_path.iterdir())


def test_a_new_folder_stays_only_if_something_was_written(tmp_path):
    with folder_lock(tmp_path / "empty"), folder_lock(tmp_path / "used"):
        (tmp_path / "used" / "file").touch()
    assert [path.name for path in tmp_path.iterdir()] == ["used"]
