"""These tests run real tools, which `sh infra/tools.sh` installs."""

import os
from pathlib import Path

TOOLS = Path(__file__).parents[2] / ".venv/tools/bin"

# Debian keeps `ip` in /usr/sbin, which is not on an ordinary user's PATH.
os.environ["PATH"] = os.pathsep.join([str(TOOLS), os.environ["PATH"], "/usr/sbin"])
