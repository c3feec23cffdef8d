"""The API reference, the notebook and the demo: all are whole, and all run."""

import doctest
import inspect
import os
import re
import shutil
import subprocess
import sys
from dataclasses import is_dataclass
from pathlib import Path

import httpx
import nbclient
import nbformat
import pandas as pd
import pytest

import trustgraph as tg

EXAMPLES = Path(__file__).parent.parent / "examples"


def public_parts():
    """Each public function and class, and each public method that we wrote, once."""
    parts = {}
    for module in (tg, tg.baselines):
        for thing in (getattr(module, name) for name in module.__all__):
            members = [getattr(thing, name) for name in dir(thing) if name[0] != "_"] if inspect.isclass(thing) else []
            for part in (thing, *filter(inspect.isroutine, members)):
                if callable(part) and (getattr(part, "__module__", None) or "").startswith("trustgraph"):
                    parts[part.__qualname__] = part
    return parts


PARTS = public_parts()
WITH_EXAMPLES = sorted(name for name, part in PARTS.items() if ">>>" in (part.__doc__ or ""))


def lacks(part):
    words = inspect.getdoc(part)
    if not words:  # A report is its fields and its `lines()`, which the reference says once for all.
        return [] if is_dataclass(PARTS.get(part.__qualname__.rpartition(".")[0])) else ["a docstring"]
    if inspect.isclass(part) or ":meta private:" in words:
        return []
    signature = inspect.signature(part)
    parameters = [name for name in signature.parameters if name != "self"]
    missing = [name for name in parameters if not re.search(rf"^    [\w*, ]*\b{name}\b[\w*, ]*:", words, re.MULTILINE)]
    gives_more = parameters and signature.return_annotation not in (None, "None")
    return missing + ["its result"] * bool(gives_more and not re.search("^(Returns|Yields):", words, re.MULTILINE))


def test_every_public_call_says_its_parameters_and_its_result():
    assert {name: missing for name, part in PARTS.items() if (missing := lacks(part))} == {}


@pytest.fixture(scope="module")
def model():
    frames = {name: pd.read_csv(EXAMPLES / f"{name}.csv") for name in ("edges", "ratings")}
    return lambda: tg.Recommender().fit(tg.Matrices.from_frames(**frames))


@pytest.mark.parametrize("name", WITH_EXAMPLES)
def test_an_example_runs_and_prints_what_it_shows(name, request, cli, tmp_path):
    shutil.copytree(EXAMPLES, tmp_path / "examples")
    words, names = inspect.getdoc(PARTS[name]), {"tg": tg, "pd": pd}
    code = " ".join(example.source for example in doctest.DocTestParser().get_examples(words))
    if re.search(r"\bgraph\b", code):
        names["graph"] = request.getfixturevalue("example")
    if re.search(r"\bmodel\b", code):
        names["model"] = request.getfixturevalue("model")()
    test, report = doctest.DocTestParser().get_doctest(words, names, name, None, 0), []
    runner = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE)
    assert not runner.run(test, out=report.append).failed, "".join(report)


def test_the_notebook_runs_and_draws_its_picture(tmp_path, monkeypatch):
    shutil.copytree(EXAMPLES, tmp_path, dirs_exist_ok=True)
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    notebook = nbformat.read(EXAMPLES / "tour.ipynb", as_version=4)
    nbclient.execute(notebook, cwd=tmp_path)
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", ())]
    shown = "".join(output.get("data", {}).get("text/html", "") for output in outputs)
    assert all(word in shown for word in ("avoid", "&lt;svg", "whom you trust"))


def test_the_demo_catches_a_cheat_helps_a_newcomer_and_leaves_a_console_until_it_is_stopped(cli):
    def demo(*options):
        command = [sys.executable, EXAMPLES / "demo.py", *options]
        return subprocess.run(command, check=True, capture_output=True, text=True).stdout

    try:
        printed = demo()
        assert re.search(r"Can lee trust mal\?\n  avoid: .*newcomer.*\n  \w", printed, re.DOTALL)
        [address] = re.findall(r"http://127\.0\.0\.1:\d+/", printed)
        with httpx.Client(base_url=address, trust_env=False, follow_redirects=True) as browser:
            token = Path(re.findall(r"the token in (.*)\.", printed)[0]).read_text().strip()
            browser.post("/console/sign-in", data={"token": token})
            assert "avoid" in browser.get("/console/account", params={"user": "mal"}).text
    finally:
        demo("--stop")
    with pytest.raises(httpx.ConnectError):
        httpx.get(address, trust_env=False)
