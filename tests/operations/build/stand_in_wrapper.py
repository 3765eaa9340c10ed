"""Plays a Gradle wrapper: records how it was called, then follows the plan that the test left beside it."""

import json
import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

with Path("calls.jsonl").open("a", encoding="utf-8") as calls:
    print(json.dumps({"arguments": sys.argv[1:], "environ": dict(os.environ)}), file=calls)

plans = json.loads(Path("plans.json").read_text(encoding="utf-8"))
plan = plans.get(sys.argv[2], plans.get("", {}))
for target, source in plan.get("writes", {}).items():
    Path(target).parent.mkdir(parents=True, exist_ok=True)
    shutil.copyfile(source, target)
if plan.get("hangs"):
    worker = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(60)"], start_new_session=True)
    Path("pids").write_text(f"{os.getpid()} {worker.pid}", encoding="utf-8")
if "prints" in plan:
    with Path(plan["prints"]).open("rb") as output:
        shutil.copyfileobj(output, sys.stdout.buffer)
    sys.stdout.flush()
if plan.get("hangs"):
    time.sleep(60)
sys.exit(plan.get("status", 0))
