import shutil
import subprocess
from pathlib import Path

from support import PROGRAM, ROOT, P, Q, run


def test_works_through_a_link_from_any_directory_and_adds_no_output():
    Path("link").symlink_to(ROOT / "quoth")
    launched = subprocess.run(
        ["./link", "ask", Q, "--context", P], capture_output=True, text=True, check=True
    )
    assert launched.stdout == run("ask", Q, "--context", P).stdout


def test_says_what_to_install(tmp_path):
    Path("bin").mkdir()
    for tool in ("bash", "mkdir", "flock", "cat", "rm", "touch", "awk", "grep", "find"):
        Path("bin", tool).symlink_to(shutil.which(tool))
    environment = {"PATH": str(tmp_path / "bin"), "QUOTH_HOME": str(tmp_path / "home")}
    done = subprocess.run(
        [ROOT / "quoth", "info"], env=environment, capture_output=True, text=True, check=False
    )
    assert (done.returncode, done.stdout) == (1, "")
    assert "Install micromamba" in done.stderr


def test_answering_links_no_library_that_is_slow_to_load():
    libraries = subprocess.run(["ldd", PROGRAM], capture_output=True, text=True, check=True).stdout
    assert "libhwy" in libraries
    assert not any(name in libraries for name in ("libtorch", "libc10", "libmpi", "libcurl"))


def test_no_command_is_wrong_usage():
    assert "ask" in run(status=2).stderr
    assert "guess" in run("guess", status=2).stderr
