"""Installs the top-level folders as one package, and compiles every .pyx file in them."""

import multiprocessing
import os
import sys
from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, find_packages, setup
from setuptools.command.build_ext import build_ext

FOLDERS = {"mstlink": "mstlink"} | {
    f"mstlink.{folder}": folder for folder in ("corpora", "embeddings", "features", "bench")
}
HEADERS = sorted(path for folder in FOLDERS.values() for path in Path(folder).rglob("*.h"))
STANDARD = ["/std:c++17"] if sys.platform == "win32" else ["-std=c++17"]
# A fused multiply-add rounds differently, and a model must parse alike on every machine.
# Without traps, which changes no result, a loop that compares floats can be vectorised.
FLAGS = (
    ["/O2"]
    if sys.platform == "win32"
    else ["-O3", "-g0", "-ffp-contract=off", "-fno-trapping-math"]
)
# For fuzzing: every index is checked, by Cython, by the C++ library or by AddressSanitizer.
# The sanitizer's runtime is not linked, since the fuzzer preloads its own.
CHECKED = bool(os.environ.get("MSTLINK_CHECKED"))
CHECKS = ["-O1", "-g1", "-fsanitize=address", "-D_GLIBCXX_ASSERTIONS"] if CHECKED else []
# Cython's own support code, which would otherwise be most of every module, is compiled once.
SUPPORT = "mstlink.corpora._cython_support"
# Workers that are not forked would each run this file again.
WORKERS = os.cpu_count() if multiprocessing.get_start_method() == "fork" else 0

extensions = [
    Extension(
        ".".join([package, *source.relative_to(folder).with_suffix("").parts]),
        [source.as_posix()],
        language="c++",
        include_dirs=sorted({str(header.parent) for header in HEADERS}),
        depends=[header.as_posix() for header in HEADERS],
        extra_compile_args=STANDARD + FLAGS + CHECKS,
    )
    for package, folder in FOLDERS.items()
    for source in sorted(Path(folder).rglob("*.pyx"))
]
extensions.append(Extension(SUPPORT, [], extra_compile_args=FLAGS + CHECKS))


class BuildKernels(build_ext):
    """Runs Cython just before the compiler, so that making an sdist runs neither."""

    def run(self):
        translated = cythonize(
            self.extensions,
            build_dir="build/cython",
            nthreads=WORKERS,
            shared_utility_qualified_name=SUPPORT,
            compiler_directives={
                "language_level": 3,
                "boundscheck": CHECKED,
                "wraparound": False,
                "initializedcheck": CHECKED,
                "cdivision": True,
            },
        )
        for extension, translation in zip(self.extensions, translated, strict=True):
            extension.sources = translation.sources
        super().run()


setup(
    packages=[
        *FOLDERS,
        *(
            f"{package}.{name}"
            for package, folder in FOLDERS.items()
            for name in find_packages(folder)
        ),
    ],
    package_dir=FOLDERS,
    package_data={
        "": ["*.pyi", "py.typed", "*.txt"],
        "mstlink": ["sample/*", "english/*"],
        "mstlink.server": ["static/*"],
    },
    include_package_data=False,
    ext_modules=extensions,
    cmdclass={"build_ext": BuildKernels},
    options={"build_ext": {"parallel": os.cpu_count()}},
)
