"""SymPy's integrator, in a process of its own. It can run for ever, and a process can be ended.

Its budget is a number of calls and not of seconds, so that the answer is the same under any load.
"""

import os
import pickle
import subprocess
import sys
from types import FrameType
from typing import Any

MAX_CALLS = 3_000_000
STUCK_SECONDS = 120  # a single call on huge integers escapes the count


def evaluated(integral: Any) -> Any | None:
    """What SymPy makes of an integral or a sum, or None if it fails or its budget runs out."""
    try:
        done = subprocess.run(
            [sys.executable, "-P", __file__, str(MAX_CALLS)],
            input=pickle.dumps(integral),
            capture_output=True,
            timeout=STUCK_SECONDS,
            env=os.environ | {"PYTHONHASHSEED": "0"},  # the order of SymPy's sets
        )
    except subprocess.TimeoutExpired:
        raise TimeoutError(f"SymPy was stuck on {integral} for {STUCK_SECONDS} s") from None
    return None if done.returncode else pickle.loads(done.stdout)


def _serve(calls: int) -> None:
    import sympy
    from sympy.core.random import seed

    def count(frame: FrameType, *_: object) -> None:
        nonlocal calls
        # The import machinery makes more calls where nothing is compiled yet.
        calls -= frame.f_code.co_filename[0] != "<"
        if calls < 0:
            os._exit(1)  # SymPy would catch an exception

    seed(0)
    sympy.Dummy._base_dummy_index = 10**6  # otherwise random, and a part of each dummy's hash
    integral = pickle.load(sys.stdin.buffer)
    sys.settrace(count)
    answer = integral.doit()
    sys.settrace(None)
    pickle.dump(answer, sys.stdout.buffer)


if __name__ == "__main__":
    _serve(int(sys.argv[1]))
