"""SymPy's integrator, in a process of its own. It can run for ever, and a process can be ended."""

import pickle
import subprocess
import sys
from typing import Any

SECONDS = 2.5


def evaluated(integral: Any) -> Any | None:
    """What SymPy makes of an integral or a sum, or None if it fails or its time runs out."""
    try:
        done = subprocess.run(
            [sys.executable, "-P", __file__],
            input=pickle.dumps(integral),
            capture_output=True,
            timeout=SECONDS,
            check=True,
        )
    except subprocess.SubprocessError:
        return None
    return pickle.loads(done.stdout)


if __name__ == "__main__":
    pickle.dump(pickle.load(sys.stdin.buffer).doit(), sys.stdout.buffer)
