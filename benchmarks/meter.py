"""meter.py REPORT COMMAND...: runs the command, then writes its seconds and peak bytes of memory to REPORT.

A child's peak starts at its parent's size, so the parent has to be a process as small as this one.
"""

import os
import sys
import time

report, *command = sys.argv[1:]
start = time.perf_counter()
_, status, usage = os.wait4(os.posix_spawn(command[0], command, os.environ), 0)
seconds = time.perf_counter() - start
peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
os.write(os.open(report, os.O_WRONLY | os.O_CREAT | os.O_TRUNC), f"{seconds} {peak}".encode())
sys.exit(os.waitstatus_to_exitcode(status))
