"""What pyproject.toml and the Makefile promise. `make test-lowest` tries the lower bounds themselves."""

import subprocess
import tomllib
from pathlib import Path

import pytest
from packaging.requirements import Requirement

ROOT = Path(__file__).parent.parent.parent


def allowed(name, version, system="linux", machine="x86_64"):
    declared = map(Requirement, tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"])
    platform = {"sys_platform": system, "platform_machine": machine}
    return all(
        version in need.specifier
        for need in declared
        if need.name == name and (need.marker is None or need.marker.evaluate(platform))
    )


def test_a_typer_without_its_own_exceptions_is_excluded():
    assert not allowed("typer", "0.27.1")


@pytest.mark.parametrize(
    ("system", "machine", "newer"), [("darwin", "x86_64", False), ("darwin", "arm64", True), ("linux", "x86_64", True)]
)
def test_only_intel_macs_are_held_to_an_older_numba(system, machine, newer):
    assert allowed("numba", "0.62.1", system, machine)
    assert allowed("numba", "0.63.0", system, machine) == newer


def test_every_test_has_a_timeout(pytestconfig):
    assert float(pytestconfig.getini("timeout")) > 0


def test_the_demo_adds_to_the_clones_own_database():
    planned = subprocess.check_output(["make", "--dry-run", "demo"], cwd=ROOT, text=True)
    assert "NEO4J_URI= TRUSTGRAPH_HOME=.trustgraph .venv/bin/python examples/demo.py" in planned
