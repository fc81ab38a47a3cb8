"""Kernels are cached safely where the package cannot be written to, and for each processor."""

import os
import subprocess
import sys

KERNEL = """
from labelmill.compiled import kernel

@kernel
def double(value):
    return 2 * value

print(double(21))
"""


def test_unwritable_install_and_home_fall_back_on_the_cache_with_files_for_each_cpu(tmp_path):
    (tmp_path / "doubling.py").write_text(KERNEL)
    # Not even root can make a folder where a file is.
    (blocked := tmp_path / "__pycache__").touch()
    plain = {key: value for key, value in os.environ.items() if not key.startswith("NUMBA")}
    plain |= {"HOME": str(blocked), "XDG_CACHE_HOME": str(blocked)}
    for settings in (plain, plain | {"NUMBA_CPU_NAME": "generic"}):
        command = [sys.executable, "doubling.py"]
        assert subprocess.check_output(command, cwd=tmp_path, env=settings) == b"42\n"
    assert len(list(tmp_path.glob("cache/kernels/*/*.nbi"))) == 2
