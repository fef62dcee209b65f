"""Fixtures for tests of the executable, which the environment's PENDULA names."""

import json
import os
import re
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent

# What Open MPI needs in a container: root, more ranks than cores, no ssh and no fabric.
MPI_ENVIRONMENT = {
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "OMPI_MCA_rmaps_base_oversubscribe": "1",
    "PRTE_MCA_rmaps_default_mapping_policy": ":oversubscribe",
    "OMPI_MCA_plm_rsh_agent": "false",
    "OMPI_MCA_pml": "ob1",
}


class Pendula:
    """Runs the executable in a folder of its own."""

    def __init__(self, executable, folder):
        self.executable = Path(executable)
        self.folder = folder
        path = f"{self.executable.parent}{os.pathsep}{os.environ['PATH']}"
        self.environment = {**os.environ, **MPI_ENVIRONMENT, "PATH": path}

    def start(self, command, status=0, **environment):
        done = subprocess.run(
            [str(word) for word in command],
            cwd=self.folder,
            env={**self.environment, **environment},
            capture_output=True,
            text=True,
            timeout=500,
        )
        assert done.returncode == status, done.stdout + done.stderr
        return done

    def __call__(self, *arguments, ranks=None, **keywords):
        launcher = ["mpirun", "-n", ranks, "--bind-to", "none"] if ranks else []
        return self.start([*launcher, self.executable, *arguments], **keywords)

    def json(self, *arguments, **keywords):
        return json.loads(self(*arguments, "--json", **keywords).stdout)


@pytest.fixture
def pendula(tmp_path):
    return Pendula(os.environ.get("PENDULA", ROOT / "build/bin/pendula"), tmp_path)


@pytest.fixture(scope="session")
def recordings():
    if not os.environ.get("PENDULA_RECORDINGS"):
        pytest.skip("set PENDULA_RECORDINGS to the folder of measured recordings")
    return Path(os.environ["PENDULA_RECORDINGS"]).resolve()


@pytest.fixture(scope="session")
def simulated_gpu(tmp_path_factory):
    """The environment in which a simulated card runs the kernels, once NVRTC has compiled them."""
    build = Path(os.environ.get("PENDULA_BUILD", ROOT / "build"))
    known = subprocess.run(["/sbin/ldconfig", "-p"], capture_output=True, text=True).stdout
    found = [*build.glob("conda/nvrtc/only/libnvrtc.so.1?"),  # see scripts/packages.sh
             *map(Path, re.findall(r"libnvrtc\.so\.1[23] .*=> (.*)", known))]
    if not found:
        pytest.skip("NVRTC is not installed: scripts/test fetches it with micromamba")
    folders = [build / "tests/driver", found[0].parent, os.environ.get("LD_LIBRARY_PATH")]
    return {"REAL_NVRTC": str(found[0]), "XDG_CACHE_HOME": str(tmp_path_factory.mktemp("cache")),
            "LD_LIBRARY_PATH": ":".join(str(one) for one in folders if one)}
