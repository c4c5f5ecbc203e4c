import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import ids_fs

pytestmark = pytest.mark.integration

SEARCH = """
from sklearn.datasets import load_iris
from ids_fs import NSGA2Selector
from ids_fs.search.kernel.tree import _grow
NSGA2Selector(generations=1).fit(*load_iris(return_X_y=True))
print("cached" if _grow.stats.cache_hits else "compiled")
"""


@pytest.fixture
def read_only_kernel(tmp_path):
    """A file in the place of the cache folder stops even the superuser from writing there."""
    ignore = shutil.ignore_patterns("__pycache__")
    shutil.copytree(Path(ids_fs.__file__).parent, tmp_path / "ids_fs", ignore=ignore)
    kernel = tmp_path / "ids_fs/search/kernel"
    (kernel / "__pycache__").touch()
    os.environ.pop("NUMBA_CACHE_DIR", None)
    return kernel


def search(folder, user_cache):
    os.environ["XDG_CACHE_HOME"] = str(user_cache)
    return subprocess.check_output([sys.executable, "-c", SEARCH], cwd=folder, text=True).strip()


def test_a_read_only_install_compiles_once_until_any_of_its_files_changes(
    read_only_kernel, tmp_path
):
    outcomes = [search(tmp_path, tmp_path / "cache") for _ in range(2)]
    with (read_only_kernel / "gini.py").open("a") as file:
        file.write("# An upgrade.\n")
    outcomes.append(search(tmp_path, tmp_path / "cache"))
    assert outcomes == ["compiled", "cached", "compiled"]


def test_a_search_works_with_no_folder_to_cache_in(read_only_kernel, tmp_path):
    assert search(tmp_path, user_cache=read_only_kernel / "__pycache__") == "compiled"
