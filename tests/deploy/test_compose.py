"""Each side of the Compose file against what the other side offers."""

import json
import subprocess
from urllib.parse import urlsplit

import pytest

from greenroom._ops.planner.images import IMAGES
from tests.deploy.chart import PLANS
from tests.deploy.compose import command_of, configure, configured, copy_of_compose, read
from tests.deploy.starting import started
from tests.support import qwen
from tests.support.command import ROOT, Command
from tests.support.manifests import option, parsed, settings_of


@pytest.fixture
def models(tmp_path):
    folder = tmp_path / "the $models"
    for name, config in qwen.CONFIGS.items():
        qwen.checkpoint(folder / name, config)
    return folder


def gpus_of(service):
    return service["deploy"]["resources"]["reservations"]["devices"][0]["device_ids"]


def port_of(service):
    return int(option(" ".join(command_of(service)).split(), "--port"))


@pytest.mark.parametrize("profile", PLANS["profiles"])
def test_vllm_is_started_as_the_planner_says(tmp_path, models, profile):
    llm, plan = configured(tmp_path, profile, models)["services"]["llm"], PLANS["profiles"][profile]
    assert started(command_of(llm), llm["environment"]).words == [
        *("vllm", "serve", f"/models/{plan['model']}", "--served-model-name", plan["model"]),
        *("--host", "0.0.0.0", "--port", "8000", "--structured-outputs-config.backend=guidance"),
        *plan["args"],
        "--structured-outputs-config.disable_any_whitespace=true",
    ]
    assert PLANS["env"].items() <= llm["environment"].items()
    assert gpus_of(llm) == [",".join(map(str, range(plan["gpus"])))]
    assert [(v["source"], v["target"]) for v in llm["volumes"]] == [(str(models), "/models")]


@pytest.mark.parametrize("profile", ["awq-1x80", "cpu"])
def test_every_address_key_and_command_matches_the_other_side(tmp_path, models, profile):
    services = configured(tmp_path, profile, models)["services"]
    env = {name: service["environment"] for name, service in services.items()}
    settings = {name: settings_of(environment) for name, environment in env.items()}
    for name, service in services.items():
        assert service["image"] in IMAGES.values()
        if service["image"] == IMAGES["greenroom"]:
            parsed(command_of(service))
        if name != "smoke":
            assert str(port_of(service)) in service["healthcheck"]["test"][-1]
        own = settings[name]
        ray = own.ray_address and f"ray://{own.ray_address}"
        for url in filter(None, (own.llm_url, own.embed_url, own.rerank_url, own.graph_url, ray)):
            other = services[urlsplit(url).hostname]
            assert urlsplit(url).port == port_of(other)
            assert service["networks"].keys() & other["networks"].keys()
    offered = {
        "LLM_API_KEY": env["llm"].get("VLLM_API_KEY") or env["llm"]["GREENROOM_LLM_API_KEY"],
        "EMBED_API_KEY": env["embed"]["GREENROOM_EMBED_API_KEY"],
        "RERANK_API_KEY": env["embed"]["GREENROOM_EMBED_API_KEY"],
        "GRAPH_PASSWORD": env["falkordb"]["REDISCLI_AUTH"],
        "RAY_TOKEN": env["ray-head"]["GREENROOM_RAY_TOKEN"],
    }
    for client in ("greenroom", "smoke"):
        assert {key: env[client][f"GREENROOM_{key}"] for key in offered} == offered
    assert env["ray-worker"]["GREENROOM_RAY_TOKEN"] == offered["RAY_TOKEN"]
    assert len({*offered.values(), env["greenroom"]["GREENROOM_API_KEY"]}) == 5


def test_one_port_is_published_and_all_else_is_on_an_internal_network(tmp_path, models):
    stack = configured(tmp_path, "awq-1x80", models, REGISTRY="registry.example.internal/ml")
    [(name, port)] = [(n, p) for n, s in stack["services"].items() for p in s.get("ports", ())]
    assert (name, port["host_ip"], port["target"]) == ("greenroom", "127.0.0.1", 8700)
    for name, service in stack["services"].items():
        assert service["image"].removeprefix("registry.example.internal/ml/") != service["image"]
        assert service["read_only"]
        outside = [n for n in service["networks"] if not stack["networks"][n].get("internal")]
        assert bool(outside) == (name == "greenroom")


def test_under_podman_only_a_relay_with_no_data_leaves_the_internal_network(tmp_path, models):
    folder = copy_of_compose(tmp_path)
    configure(folder, "cpu", models, DOCKER_HOST="unix:///run/podman/podman.sock")
    config = ["docker-compose", "config", "--format", "json"]
    services = json.loads(subprocess.check_output(config, cwd=folder))["services"]
    [relay] = (
        s for s in services.values() if "door" in s["networks"] or {"ports", "dns"} & s.keys()
    )
    assert relay == services["relay"]
    assert not {"volumes", "environment"} & relay.keys()


def test_the_workbenchs_limits_are_the_programs_own_until_env_sets_them(tmp_path, models):
    def limits(environment):
        settings = settings_of(environment)
        return settings.upload_mb, settings.studies_at_once

    for name, given, expected in [
        ("usual", {}, limits({})),
        ("set", {"UPLOAD_MB": "900", "STUDIES_AT_ONCE": "3"}, (900, 3)),
    ]:
        stack = configured(tmp_path / name, "cpu", models, **given)
        assert limits(stack["services"]["greenroom"]["environment"]) == expected


def test_another_profile_keeps_the_secrets_and_the_operators_lines(tmp_path, models):
    folder = copy_of_compose(tmp_path)
    assert "run configure.sh" in read(folder).stderr
    configure(folder, "cpu", models)
    env = folder / ".env"
    assert env.stat().st_mode & 0o777 == 0o600
    kept = {line for line in env.read_text().splitlines() if line != "LLM=cpu"} | {"RAY_WORKERS=5"}
    env.write_text(env.read_text() + "RAY_WORKERS=5")
    configure(folder, "bf16-4x80", models)
    assert kept < set(env.read_text().splitlines())
    assert IMAGES["vllm"] in read(folder).stdout


def test_an_env_file_that_notepad_saved_keeps_its_secrets(tmp_path, models):
    folder = copy_of_compose(tmp_path)
    configure(folder, "cpu", models)
    env, stack = folder / ".env", read(folder).stdout
    text = env.read_text()
    env.write_text(text, encoding="utf-8-sig", newline="\r\n")
    assert read(folder).stdout == stack
    configure(folder, "cpu", models)
    assert env.read_bytes() == text.encode()
    env.write_text(text, encoding="utf-16")
    assert "as UTF-8" in configure(folder, "cpu", models).stderr


def test_a_wrong_profile_or_folder_is_refused_and_changes_nothing(tmp_path, models):
    folder = copy_of_compose(tmp_path)
    configure(folder, "cpu", models)
    before = (folder / ".env").read_text()
    for arguments, cause in [
        (("awq", models), "awq-1x80, "),
        (("cpu", tmp_path / "absent"), "no folder"),
        (("awq-1x80", tmp_path), "needs the model in"),
        ((), "Usage"),
    ]:
        refused = configure(folder, *arguments)
        assert (refused.returncode, (folder / ".env").read_text()) == (2, before)
        assert cause in refused.stderr


def test_the_shell_scripts_pass_shellcheck():
    scripts = [*ROOT.glob("compose/*.sh"), *ROOT.glob("infra/*.sh")]
    result = subprocess.run(["shellcheck", *scripts], capture_output=True, text=True)
    assert result.returncode == 0, result.stdout


def test_any_planned_model_deploys_on_the_gpus_that_are_chosen(tmp_path):
    own = qwen.checkpoint(tmp_path / "models/my-org/my-model", qwen.AWQ)
    options = ("--gpu", "l40s", "--gpus", 2, "--model", own, "--backend", "outlines")
    (plan := tmp_path / "plan.env").write_text(
        Command(tmp_path)("plan", *options, "--format", "compose").stdout
    )
    llm = configured(tmp_path, plan, tmp_path / "models", GPU_IDS="2,3")["services"]["llm"]
    words = started(command_of(llm), llm["environment"]).words
    assert (words[2], gpus_of(llm)) == ("/models/my-org/my-model", ["2,3"])
    assert not [word for word in words if "whitespace" in word]
    assert "needs 580" in started(command_of(llm), llm["environment"], "550.54").stderr
    (tmp_path / "compose/.env").write_text("GPU_IDS=1\n")
    assert "needs 2" in configure(tmp_path / "compose", plan, tmp_path / "models").stderr
