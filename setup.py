"""Lets pip build the shared library with CMake, and put it beside the module that loads it."""

import os
import re
import shutil
import subprocess
from pathlib import Path

from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext

ROOT = Path(__file__).resolve().parent


class BuildLibrary(build_ext):
    def get_ext_filename(self, fullname: str) -> str:
        return os.path.join(*fullname.split(".")) + ".so"

    def build_extension(self, extension: Extension) -> None:
        jobs = os.environ.get("CMAKE_BUILD_PARALLEL_LEVEL", str(len(os.sched_getaffinity(0))))
        folder = self.build_temp
        try:
            subprocess.run(["cmake", "-S", ROOT, "-B", folder, "-G", "Ninja"], check=True)
        except (OSError, subprocess.CalledProcessError) as error:
            raise SystemExit(f"{error}\nringdrift needs a C compiler, CMake and some libraries; "
                             "scripts/setup in its source installs or names them.") from None
        subprocess.run(["cmake", "--build", folder, "-t", "ringdrift_shared", "-j", jobs],
                       check=True)
        target = Path(self.get_ext_fullpath(extension.name))  # type: ignore[no-untyped-call]
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(Path(folder, "libringdrift.so"), target)


setup(
    version=re.findall(r"project\(ringdrift VERSION (\S+)",
                       (ROOT / "CMakeLists.txt").read_text())[0],
    ext_modules=[Extension("ringdrift.libringdrift", sources=[])],
    cmdclass={"build_ext": BuildLibrary},
    options={"build": {"build_base": "build/pip"}},
)
