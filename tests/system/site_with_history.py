"""What the tests of tallyctl share: a lab with a generated past."""

import contextlib
import json
import os
import subprocess
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "usage"))
from history import History  # noqa: E402
from lab import SLURM_LAB, Lab  # noqa: E402

DAEMON, TALLYCTL = os.environ["TALLYDBD"] + " -D", os.environ["TALLYCTL"]
USAGE = [f"v100_{kind}usage_{level}_table" for kind in ("", "assoc_", "qos_", "wckey_")
         for level in ("hour", "day", "month")]


@contextlib.contextmanager
def site_with_history(name, jobs, start, end):
    """No daemon runs yet, and no usage is rolled up."""
    subprocess.run(Path(__file__).resolve().parent.parent / "support" / "avoid-the-hour", check=True)
    with Lab(name) as lab:
        lab.sql("".join(History(1, jobs, start, end).sql()))
        yield lab


def tallyctl_command(lab, *words, user="root", zone="UTC"):
    return [SLURM_LAB, "host", lab.name, "--user", user, "env", f"TZ={zone}", TALLYCTL, *words]


def tallyctl(lab, *words, status=0, **who):
    done = subprocess.run(tallyctl_command(lab, *words, **who), cwd="/", text=True, capture_output=True)
    assert done.returncode == status, f"tallyctl {words} exited with {done.returncode}:\n{done.stdout}{done.stderr}"
    return json.loads(done.stdout) if "--json" in words and status != 2 else done.stdout + done.stderr
