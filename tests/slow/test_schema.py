"""schemathesis, on the OpenAPI document of a running server."""

import subprocess

from greenroom._server.api.mounting import ROUTES
from tests.support.command import GREENROOM, environment
from tests.support.zep import KEY

CHECKS = "not_a_server_error,response_schema_conformance,content_type_conformance"


def test_no_request_gives_a_server_error_or_an_answer_outside_the_document(
    served, admin, finished, tmp_path
):
    admin.until(review := admin.started(review=True), "review")
    studies = {"drafts": admin.draft(), "review": review}
    # Each part of the API gets a study in the state that lets a request go furthest.
    config = [f'[parameters]\n"path.study" = "{finished.rpartition("/")[2]}"']
    for tag, path in studies.items():
        id = path.rpartition("/")[2]
        config.append(
            f'[[operations]]\ninclude-tag = "{tag}"\nparameters = {{"path.study" = "{id}"}}'
        )
    (tmp_path / "schemathesis.toml").write_text("\n".join(config))
    # These would take away what the rest are tried on, or start work that only takes time.
    spared = ("delete", "sign_in", "run_smoke_test")
    command = [
        *(GREENROOM.with_name("schemathesis"), "run", f"{served.url}/api/v1/openapi.json"),
        *("--header", f"Authorization: Bearer {KEY}", "--checks", CHECKS, "--phases", "fuzzing"),
        *("--max-examples", "12", "--seed", "1", "--suppress-health-check", "all", "--no-shrink"),
        *(word for name in spared for word in ("--exclude-operation-id", name)),
    ]
    direct = environment() | {"no_proxy": "*", "NO_PROXY": "*"}
    done = subprocess.run(command, cwd=tmp_path, env=direct, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout[-8000:]
    assert f"Tested: {len(ROUTES) - len(spared) - 1}" in done.stdout
