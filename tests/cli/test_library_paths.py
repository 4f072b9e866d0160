"""No program or plug-in loads a library from the working directory."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from support import HOME, PROGRAM, ROOT, P, Q, ask


def check_library_paths(directory):
    script = ROOT / "tools" / "check_library_paths.py"
    return subprocess.run(
        [sys.executable, script, directory], capture_output=True, text=True, check=False
    )


def test_built_files_have_no_empty_or_relative_library_path():
    result = check_library_paths(HOME / "build")
    assert result.returncode == 0, result.stderr


@pytest.mark.parametrize("rpath", ["/a::/b", "/a:", "lib", "$ORIGIN:."])
def test_the_checker_rejects_an_unsafe_rpath(rpath):
    patchelf = HOME / "env" / "bin" / "patchelf"
    subprocess.run([patchelf, "--set-rpath", rpath, shutil.copy(PROGRAM, ".")], check=True)
    assert "relative to the working directory" in check_library_paths(".").stderr


def test_libraries_in_the_working_directory_are_ignored():
    for name in ("libz.so.1", "libstdc++.so.6", "libc.so.6"):
        Path(name).write_text("junk")
    assert ask(Q, "--context", P)["answer"] == "Mira Okafor"
