"""What keeps Ray from reaching for anything but its own nodes. It must be set before the import."""

import site
from pathlib import Path


def ray_environment(token: str) -> dict[str, str]:
    """For any process that imports Ray."""
    return {
        "RAY_AUTH_MODE": "token",
        "RAY_AUTH_TOKEN": token,
        "RAY_USAGE_STATS_ENABLED": "0",
        "RAY_USAGE_STATS_REPORT_URL": "disabled://",  # Or it reports having opted out.
        # Or it finds its own address by a route probe towards a public DNS server.
        "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
        "RAY_DISABLE_FAILURE_SIGNAL_HANDLER": "1",  # SIGTERM is Greenroom's to handle.
        "RAY_ACCEL_ENV_VAR_OVERRIDE_ON_ZERO": "0",
    }


def node_environment(token: str, home: Path) -> dict[str, str]:
    """A head asks cloud metadata services who it is, unless its home has this file."""
    (home / "ray_bootstrap_config.yaml").write_text("{}")
    return ray_environment(token) | {"HOME": str(home), "PYTHONUSERBASE": site.getuserbase()}
