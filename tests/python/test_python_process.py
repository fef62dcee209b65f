"""Pendula as a guest in Python's process: threads, Ctrl-C, progress, and the manual's examples."""

import os
import pty
import re
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import nbformat
import numpy as np
import pytest
from nbclient import NotebookClient
from scipy.io import savemat
from swings import ROOT, TERMS, TIME, measured, numbers

import pendula

SWING = pendula.Recording(time=TIME, angle=measured())

# Each would take many minutes.
ENDLESS = {
    "fit": "pendula.fit(swing, starts=1_000_000, **options)",
    "sweep": "pendula.sweep({'rig': [{'recordings': [swing]}], 'output': {'per_run': False}, "
             "'sweep': dict(alpha1=axis, alpha2=axis)}, solver='cvode', **options)",
    "objective": "p = pendula.Problem(swing, solver='cvode', **options); "
                 "p.objective([p.start] * 1_000_000)",
}


def python(code, environment=(), **keywords):
    start = f"import pendula, signal\nswing = {str(ROOT / 'jobs/swing.csv')!r}\n"
    start += "axis = {'from': 0, 'to': 0.01, 'points': 1000}\n"
    return subprocess.Popen([sys.executable, "-uc", start + code], stdout=subprocess.PIPE,
                            text=True, env={**os.environ, **dict(environment)}, **keywords)


def test_fits_on_several_threads_give_what_they_give_alone(tmp_path):
    savemat(tmp_path / "swing.mat", {"time": TIME, "angle": measured(9)})
    swings = [pendula.Recording(TIME, measured(seed)) for seed in range(3)]
    sources = [tmp_path / "swing.mat", *swings] * 3

    def work(source):
        result = pendula.fit(source, damping=TERMS, angle_unit="rad", time_unit="s")
        return numbers(result), result.fits[0].runs[0].rms  # the latter writes and reads HDF5

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(work, sources)) == list(map(work, sources))


def test_python_runs_on_while_a_fit_does():
    """Only the main thread's running can end the fit."""
    seen, ended = [], []

    def progress(now):
        seen.append((now.stage, now.done, now.tasks))
        if ended:
            raise TimeoutError

    with ThreadPoolExecutor(1) as pool:
        future = pool.submit(pendula.fit, SWING, starts=1_000_000, threads=1, progress=progress)
        while not seen and not future.done():
            np.zeros(1)
        ended.append(True)
        with pytest.raises(TimeoutError):
            future.result()
    assert seen[0][1] < seen[0][2]


@pytest.mark.parametrize("work", ENDLESS)
def test_ctrl_c_stops_the_work_and_leaves_the_interpreter_whole(work, tmp_path):
    child = python(f"""
signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job ignores it
options = dict(threads=1, progress=lambda now: now.tasks > 1000 and print('working'))
try:
    {ENDLESS[work]}
except KeyboardInterrupt:
    print(pendula.fit(swing).fits[0].verdict)""", {"TMPDIR": tmp_path}, cwd=tmp_path)
    try:
        assert child.stdout.readline() == "working\n"
        child.send_signal(signal.SIGINT)
        assert child.communicate(timeout=100)[0].split()[-1] == "good"
    finally:
        child.kill()
    assert not list(tmp_path.iterdir())


def test_forked_workers_fit_and_python_may_end_while_a_thread_still_does():
    child = python("""
import multiprocessing, threading, time
first = pendula.fit(swing)
with multiprocessing.get_context("fork").Pool(1) as pool:
    print(pool.apply(pendula.fit, [swing]).fits[0].runs[0].rms == first.fits[0].rms)
options = dict(starts=1_000_000, threads=1)
threading.Thread(target=pendula.fit, args=[swing], kwargs=options, daemon=True).start()
time.sleep(0.5)""")
    try:
        assert child.communicate(timeout=100)[0] == "True\n" and child.returncode == 0
    finally:
        child.kill()


def test_long_work_shows_its_progress_in_a_terminal():
    ours, theirs = pty.openpty()
    child = python("options = dict(threads=1)\n" + ENDLESS["fit"], stderr=theirs)
    os.close(theirs)
    try:
        shown = b""
        while b" left" not in shown:
            shown += os.read(ours, 1000)
        assert re.search(rb"\r[a-z ]+: \d+% \([\d,]+ of [\d,]+\), \d+ s left", shown)
    finally:
        child.kill()
        child.wait()
        os.close(ours)


def test_a_problem_on_the_gpu_gives_the_cpus_objective(simulated_gpu):
    child = python("""
import numpy as np
cpu, gpu = (pendula.Problem(swing, device=device) for device in ("cpu", "gpu"))
points = cpu.start + np.random.default_rng(1).uniform(0, 0.01, (300, len(cpu.names)))
over_the_top = points + 3000 * (points - cpu.start) * (np.array(cpu.names) == "rate0")
print(max(np.abs(gpu.objective(batch) / cpu.objective(batch) - 1).max()
          for batch in (points, over_the_top)))
""", simulated_gpu, stderr=subprocess.PIPE)
    output, errors = child.communicate(timeout=400)
    assert "took simulated card" in errors and float(output) < 1e-8


@pytest.mark.parametrize("page", ["README.md", "docs/python.md"])
def test_the_manuals_python_runs_and_prints_what_it_shows(page, tmp_path):
    sys.path.append(str(ROOT / "tests/e2e"))
    from test_manual import shows

    blocks = re.findall(r"^```python\n(.*?)^```\n(?:\n```text\n(.*?)^```)?",
                        (ROOT / page).read_text(), re.MULTILINE | re.DOTALL)
    (tmp_path / "jobs").symlink_to(ROOT / "jobs")
    code = "".join(f"{block}print(end='\\0')\n" for block, _ in blocks)
    done = subprocess.run([sys.executable, "-c", code], cwd=tmp_path, capture_output=True,
                          text=True)
    assert blocks and done.returncode == 0, done.stderr
    for (block, shown), printed in zip(blocks, done.stdout.split("\0")):
        assert shows(shown, printed), f"{block}\nshows\n{shown}\nbut prints\n{printed}"


def test_the_example_notebook_runs_and_finds_the_truth(tmp_path, monkeypatch):
    monkeypatch.delenv("MPLBACKEND", raising=False)
    monkeypatch.setenv("HOME", str(tmp_path))
    notebook = nbformat.read(ROOT / "jobs/swing.ipynb", 4)
    notebook.cells.append(nbformat.v4.new_code_cell("""
for index, (name, truth) in enumerate({"omega0": 5.2, "alpha1": 0.004, "alpha2": 0.006}.items()):
    found = result.fits[0].parameters[name]
    assert abs(found.value - truth) < 3 * found.sigma
    assert abs(best.x[index] - found.value) < 0.1 * found.sigma
    assert abs(chain[:, index].mean() - found.value) < 0.5 * found.sigma
    assert 0.6 < chain[:, index].std() / found.sigma < 1.4"""))
    notebook.cells.append(nbformat.v4.new_code_cell("""
import pendula.arguments
pendula.arguments.QUIET_SECONDS = 0
pendula.fit("swing.csv", starts=2000, threads=1);"""))
    NotebookClient(notebook, timeout=400, resources={"metadata": {"path": ROOT / "jobs"}}).execute()
    kinds = [kind for cell in notebook.cells for output in cell.get("outputs", [])
             for kind in output.get("data", {})]
    assert kinds.count("image/png") == 3 and "text/html" in kinds
    assert re.search(r"\d+% \(", "".join(output.text for output in notebook.cells[-1].outputs))
