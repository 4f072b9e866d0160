"""Builds the wheel with scikit-build-core, on the compiler and libraries that ./quoth installs."""

import os
import subprocess
from pathlib import Path
from typing import Any

from scikit_build_core import build
from scikit_build_core.build import build_sdist, get_requires_for_build_sdist

__all__ = ["build_sdist", "build_wheel", "get_requires_for_build_sdist"]

ROOT = Path(__file__).resolve().parent.parent


def build_wheel(
    wheel_directory: str, config_settings: Any = None, metadata_directory: Any = None
) -> str:
    home = Path(os.environ.get("QUOTH_HOME", ROOT / ".quoth"))
    script = 'root=$1 home=$2; source "$root/tools/setup.sh"; set_up answer'
    subprocess.run(["bash", "-c", script, "-", ROOT, home], check=True)
    prefix = home / "env"
    for name in ("CPPFLAGS", "CXXFLAGS", "LDFLAGS"):
        os.environ.pop(name, None)
    os.environ.update(
        PATH=f"{prefix / 'bin'}{os.pathsep}{os.environ['PATH']}",
        CXX=str(next(prefix.glob("bin/*-conda-*-g++"))),
        CMAKE_EXECUTABLE=str(prefix / "bin" / "cmake"),
        CMAKE_PREFIX_PATH=str(prefix),
        CMAKE_CXX_COMPILER_LAUNCHER="ccache",
        CCACHE_BASEDIR=str(ROOT),
        SKBUILD_BUILD_DIR=str(home / "build-{wheel_tag}"),
    )
    return str(build.build_wheel(wheel_directory, config_settings, metadata_directory))
