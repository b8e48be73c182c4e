import doctest
import re
import runpy
import sys

import nbclient
import nbformat
from mypy import api

import dopatime


def test_the_stubs_are_fresh(root):
    script = runpy.run_path(root / "crates/dopatime-python/make_stubs.py")
    assert script["PATH"].read_text(encoding="utf-8") == script["stubs"](), "run make_stubs.py"


def test_a_type_checker_knows_each_tasks_parameters(tmp_path):
    code = "import dopatime\ndopatime.simulate('mfft', appetite_gain=2.3)\ndopatime.simulate('peak', appetite_gain=2.3)"
    report = api.run(["--cache-dir", str(tmp_path), "--python-executable", sys.executable, "-c", code])[0]
    assert re.findall(r":(\d+): error", report) == ["3"]


def test_the_docstrings_examples_run():
    results = [doctest.testmod(module) for module in (dopatime, dopatime._commands, dopatime._arrays)]
    assert all(result.attempted and not result.failed for result in results)


def test_the_manuals_examples_run(root, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    blocks = re.findall(r"```python\n(.*?)```", (root / "docs/python.md").read_text(encoding="utf-8"), re.DOTALL)
    names = {}
    for block in (block for block in blocks if "dask_jobqueue" not in block):
        exec(block, names)  # noqa: S102
    assert names["best"].success


def test_the_notebook_runs(root, tmp_path):
    notebook = nbformat.read(root / "docs/example.ipynb", as_version=4)
    nbclient.execute(notebook, cwd=tmp_path)
    pages = [
        output.get("data", {}).get("text/html", "") for cell in notebook.cells for output in cell.get("outputs", [])
    ]
    assert sum("<img" in page for page in pages) >= 3
