import pickle
import re
import shutil
import sys
from pathlib import Path

import pytest
from support import HPCSWARM, ROOT, SMALL, call, contents, on_ranks

from hpcswarm.numerics.keyed import normals

DRAW = "from hpcswarm.numerics.keyed import normals; print(normals(1, 1, 1, 1)[0])"
PYTHON = [sys.executable, "-c", DRAW]


def test_an_edit_to_a_called_function_in_another_file_is_never_missed():
    shutil.copytree(ROOT / "hpcswarm", "hpcswarm")
    before = call(PYTHON, NUMBA_CACHE_DIR="cache")
    assert "Compiling" in before.stderr
    assert call(PYTHON, NUMBA_CACHE_DIR="cache").stderr == ""
    source = Path("hpcswarm/numerics/elementary.py")
    source.write_text(source.read_text().replace("return exponent *", "return 0.5 * exponent *"))
    assert call(PYTHON, NUMBA_CACHE_DIR="cache").stdout != before.stdout


@pytest.mark.parametrize("pattern", ["*.nbi", "*.nbc"])
def test_a_truncated_cache_is_rebuilt(pattern):
    expected = call(PYTHON, NUMBA_CACHE_DIR="cache").stdout
    (file,) = Path("cache").rglob(f"keyed.normals{pattern}")
    file.write_bytes(file.read_bytes()[:100])
    assert call(PYTHON, NUMBA_CACHE_DIR="cache").stdout == expected
    assert call(PYTHON, NUMBA_CACHE_DIR="cache").stderr == ""


@pytest.mark.parametrize("cache", ["cache", "/dev/null/unwritable"])
def test_one_rank_per_node_compiles(cache, tmp_path):
    done = call(
        on_ranks(3, PYTHON), NUMBA_CACHE_DIR=cache, NUMBA_DEBUG_CACHE="1", TMPDIR=str(tmp_path)
    )
    assert len(re.findall(r"data saved to \S*keyed.normals", done.stdout)) == 1


def test_other_ranks_receive_a_kernel_by_its_name():
    assert pickle.dumps(normals, 0).startswith(b"chpcswarm.numerics.keyed\nnormals\n")


@pytest.mark.slow
@pytest.mark.parametrize("score", ["count", "continuous", "entropy"])
def test_another_kind_of_cpu_continues_a_run_bit_for_bit(score):
    flock = [*HPCSWARM, "flock", *SMALL, "--agents=37", "--horizon=3", f"--score={score}"]
    call([*flock, "--steps=60", "--out=native.h5"])
    call([*flock, "--steps=20", "--out=mixed.h5"])
    # The second variable has numpy do without its own vector code.
    generic = {"NUMBA_CPU_NAME": "generic", "NPY_DISABLE_CPU_FEATURES": "X86_V3 X86_V4"}
    call([*HPCSWARM, "resume", "mixed.h5", "--steps=60"], timeout=600, **generic)
    assert contents("mixed.h5") == contents("native.h5")


@pytest.mark.slow
def test_the_kernel_is_right_on_a_generic_cpu():
    tests = [ROOT / "tests/flock/test_scores.py", ROOT / "tests/numerics/test_views.py"]
    call([sys.executable, "-m", "pytest", "-q", *tests], timeout=900, NUMBA_CPU_NAME="generic")
