import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

ROOT = Path(__file__).parent.parent


def test_a_wheel_built_from_the_sdist_has_every_module_query_and_lock(tmp_path):
    source = tmp_path / "source"
    shutil.copytree(ROOT / "trustgraph", source / "trustgraph", ignore=shutil.ignore_patterns("__pycache__"))
    shipped = {path.relative_to(source).as_posix() for path in source.rglob("*") if path.is_file()}
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, source)
    subprocess.run([sys.executable, "-m", "build", "--outdir", tmp_path, source], check=True, capture_output=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        packed = {name for name in wheel.namelist() if ".dist-info/" not in name}
    assert packed == shipped


def test_the_clone_alone_has_the_queries_as_python_started_in_its_root_imports_no_other_copy():
    program = "from importlib.resources import files; print(files('trustgraph.cypher'))"
    found = subprocess.run([sys.executable, "-S", "-c", program], cwd=ROOT, check=True, capture_output=True, text=True)
    assert (Path(found.stdout.strip()) / "style.grass").is_file()
