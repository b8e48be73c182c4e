import doctest
import os
import re
import runpy
import shutil
import subprocess
import sys
from pathlib import Path

import nbclient
import nbformat
import pytest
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


def run_recipe(root, language, program, folder, before="", after=""):
    """Runs the manual's block in a language, with the installed command on the path."""
    page = (root / "docs/python.md").read_text(encoding="utf-8")
    (block,) = re.findall(rf"```{language}\n(.*?)```", page, re.DOTALL)
    (folder / "recipe").write_text(before + block + after, encoding="utf-8")
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    subprocess.run([program, "recipe"], cwd=folder, env=os.environ | {"PATH": path}, check=True)


@pytest.mark.skipif(not shutil.which("Rscript"), reason="needs R")
def test_the_r_recipe_keeps_numbers_and_labels(root, tmp_path):
    rows = [f"{id},F,{ms},{long},10" for id in ("1.1", "1.10") for ms, long in [(1, 1), (2, 4), (3, 8), (4, 9)]]
    (tmp_path / "counts.csv").write_text("\n".join(["id,sex,duration,long,total", *rows]))
    checks = """
        fits <- dopatime("fit", "bisection", "counts.csv", "--response", "long", "--by", "id,sex", "--bootstrap", 0)
        stopifnot(identical(fits$id, c("1.1", "1.10")), identical(fits$sex, c("F", "F")))
        stopifnot(is.numeric(fits$bisection_point), is.numeric(fits$lapse), is.numeric(fits$aic))
    """
    run_recipe(root, "r", "Rscript", tmp_path, after=checks)


@pytest.mark.skipif(sys.platform == "win32", reason="needs bash")
def test_the_slurm_recipe_waits_for_the_job_that_it_started(root, tmp_path):
    (tmp_path / "study.toml").write_text("task = 'choice-delay'\n[set]\nsubjects = 100\ntrials = 2\n")
    sbatch = """
        set -e
        sbatch() {
            if [ "$1" = --parsable ]; then
                for task in $(seq 100); do SLURM_ARRAY_TASK_ID=$task sh -c "${@: -1}"; done
                echo "42;cluster"
            else
                [ "$1" = --dependency=afterok:42 ] && sh -c "${@: -1}"
            fi
        }
    """
    run_recipe(root, "bash", "bash", tmp_path, before=sbatch)
    assert (tmp_path / "study/report.html").exists()
