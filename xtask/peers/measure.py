"""Runs a command, and then prints its seconds and peak megabytes on standard error."""

import subprocess
import sys
import time

started = time.perf_counter()
code = subprocess.call(sys.argv[1:])
seconds = time.perf_counter() - started
megabytes = float("nan")
if sys.platform != "win32":
    import resource

    megabytes = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
print(f"\n{seconds} {megabytes}", file=sys.stderr)
sys.exit(code)
