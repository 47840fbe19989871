import subprocess
import sys
from pathlib import Path

import matplotlib
import pytest

matplotlib.use("Agg")


@pytest.fixture(scope="session")
def command():
    """Runs the command that the wheel has installed."""

    def run(*arguments, status=0, **options):
        program = Path(sys.executable).with_name("cordscan")
        done = subprocess.run(
            [program, *map(str, arguments)], capture_output=True, text=True, check=False, **options
        )
        assert done.returncode == status, done.stderr
        return done.stdout

    return run
