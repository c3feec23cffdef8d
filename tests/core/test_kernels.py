import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parent.parent.parent
PROGRAM = """
import importlib, sys
from numba.extending import is_jitted

modules = [importlib.import_module(name) for name in sys.argv[1:]]
kernels = [value for module in modules for value in vars(module).values() if is_jitted(value)]
assert len(kernels) > 30 and all(kernel.targetoptions["nogil"] for kernel in kernels)

import trustgraph.sample
print(trustgraph.sample.inverse(0.0), trustgraph.sample.double(2))
"""
SAMPLE = """
from trustgraph.compute.kernels import compiled

@compiled(error_model="numpy")
def inverse(x):
    return 1 / x

@compiled
def double(x):
    return 2 * x
"""


def run_a_copy(folder, writable):
    """Import every kernel and run two, with no home folder. Returns the cache's index files."""
    package = folder / "trustgraph"
    shutil.copytree(ROOT / "trustgraph", package, ignore=shutil.ignore_patterns("__pycache__"))
    files = [*package.rglob("*_kernel.py"), package / "inference" / "ranking.py"]
    modules = [".".join(file.relative_to(folder).with_suffix("").parts) for file in files]
    (package / "sample.py").write_text(SAMPLE)
    # A file where a folder belongs stops even root, whom modes don't.
    (folder / "home").touch()
    if not writable:
        for module in list(package.rglob("__init__.py")):
            module.with_name("__pycache__").touch()
    environment = {name: value for name, value in os.environ.items() if not name.startswith(("NUMBA_", "XDG_"))}
    done = subprocess.run(
        [sys.executable, "-c", PROGRAM, *modules],
        cwd=folder,
        env=environment | {"HOME": str(folder / "home")},
        capture_output=True,
        text=True,
    )
    assert done.stdout.split() == ["inf", "4"], done.stderr
    return list(folder.rglob("*.nbi"))


def test_with_nowhere_to_cache_kernels_compile_all_the_same(tmp_path):
    assert run_a_copy(tmp_path, writable=False) == []


def test_kernels_are_cached_where_they_can_be(tmp_path):
    assert len(run_a_copy(tmp_path, writable=True)) == 2


def test_only_the_shared_decorator_calls_numba():
    sources = (ROOT / "trustgraph").rglob("*.py")
    assert [file.name for file in sources if re.search(r"\bn?jit\b", file.read_text())] == ["kernels.py"]
