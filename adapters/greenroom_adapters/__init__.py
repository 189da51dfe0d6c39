"""Greenroom's ties to the outside world. Private: nothing here is a stable interface."""

import os

# These libraries read their switches on import, so the switches are set before any is imported.
os.environ.update(
    GRAPHITI_TELEMETRY_ENABLED="false",
    HF_HUB_DISABLE_TELEMETRY="1",
    DO_NOT_TRACK="1",
    # Graphiti would otherwise load whichever .env it finds above its own folder.
    PYTHON_DOTENV_DISABLED="1",
)
