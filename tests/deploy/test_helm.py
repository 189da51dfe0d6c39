"""Each side of the rendered chart against what the other side offers."""

import subprocess
from importlib.metadata import version
from urllib.parse import urlsplit

import pytest
import yaml

from greenroom._ops.planner.images import IMAGES
from tests.deploy.chart import CHART, DIGEST, EXISTING_RAY, PLANS, VARIATIONS, refusal, render
from tests.deploy.compose import command_of, configured
from tests.deploy.starting import started
from tests.support import qwen
from tests.support.command import Command
from tests.support.manifests import option, parsed, settings_of
from tests.support.manual import blocks

variations = pytest.mark.parametrize("variation", VARIATIONS)
OFFERED_KEYS = {
    "GREENROOM_LLM_API_KEY": ("vllm", "VLLM_API_KEY"),
    "GREENROOM_EMBED_API_KEY": ("embed", "GREENROOM_EMBED_API_KEY"),
    "GREENROOM_RERANK_API_KEY": ("embed", "GREENROOM_EMBED_API_KEY"),
    "GREENROOM_GRAPH_PASSWORD": ("falkordb", "REDISCLI_AUTH"),
    "GREENROOM_RAY_TOKEN": ("ray-head", "GREENROOM_RAY_TOKEN"),
}


def test_it_passes_helms_lint_and_has_the_packages_version_and_images():
    subprocess.run(["helm", "lint", "--strict", CHART], check=True)
    chart = yaml.safe_load((CHART / "Chart.yaml").read_text())
    assert (chart["appVersion"], chart.get("dependencies")) == (version("greenroom"), None)
    assert {pod.container["image"] for pod in render({}).pods} == set(IMAGES.values())


@variations
def test_every_command_parses_and_listens_where_its_pod_says(variation):
    for pod in render(VARIATIONS[variation]).pods:
        if pod.command[0] == "greenroom":
            parsed(pod.command)
        for port in pod.container.get("ports", ()):
            assert int(option(pod.command, "--port")) == port["containerPort"]


@variations
def test_every_address_leads_to_one_component_on_its_port(variation):
    release, followed = render(VARIATIONS[variation]), 0
    for pod in release.pods:
        own = settings_of(pod.environment)
        wanted = [
            *((url, "vllm") for url in own.llm_urls),
            *((url, "embed") for url in (own.embed_url, own.rerank_url)),
            (own.graph_url, "falkordb"),
            (own.ray_address and f"ray://{own.ray_address}", "ray-head"),
        ]
        for url, component in wanted:
            if url and release.having(component):
                reached = release.reached_at(urlsplit(url).hostname, urlsplit(url).port)
                assert {other.component for other, _ in reached} == {component}
                followed += 1
    assert followed >= 4


@variations
def test_every_key_is_the_one_that_its_server_demands(variation):
    release = render(VARIATIONS[variation])
    generated = {(n, key) for n, secret in release.all("Secret").items() for key in secret["data"]}
    for pod in release.pods:
        for ref in pod.secret_keys.values():
            assert (ref["name"], ref["key"]) in generated or ref["name"] in ("keys", "theirs")
    for sent, (component, demanded) in OFFERED_KEYS.items():
        for other in release.having(component):
            key = other.environment.get(demanded) or other.environment[sent]
            assert {pod.environment[sent] for pod in release.having("server", "smoke")} == {key}
    for worker in release.having("ray-worker"):
        token = "GREENROOM_RAY_TOKEN"
        assert worker.environment[token] == release.pod("ray-head").environment[token]


@variations
def test_every_folder_that_a_pod_names_is_mounted_and_writable_if_it_has_to_be(variation):
    for pod in render(VARIATIONS[variation]).pods:
        written = [pod.environment["HOME"], pod.environment.get("GREENROOM_HOME")]
        if pod.component == "falkordb":
            written.append(option(pod.command, "--dir"))
            assert "persistentVolumeClaim" in pod.volume_at(written[-1])
        assert not any(pod.volume_at(path).get("readOnly") for path in written if path)
        if pod.component in ("vllm", "embed"):
            assert pod.volume_at(pod.environment.get("GREENROOM_MODELS", "/models"))["readOnly"]


@pytest.mark.parametrize("profile", PLANS["profiles"])
def test_vllm_is_started_as_under_compose(profile, tmp_path):
    plan, pod = PLANS["profiles"][profile], render(VARIATIONS[profile]).pod("vllm")
    qwen.checkpoint(tmp_path / plan["model"], qwen.CONFIGS[plan["model"]])
    llm = configured(tmp_path, profile, tmp_path)["services"]["llm"]
    assert pod.command == started(command_of(llm), llm["environment"]).words
    assert pod.environment.keys() == llm["environment"].keys()
    assert PLANS["env"].items() <= pod.environment.items()
    assert pod.container["resources"]["limits"]["nvidia.com/gpu"] == plan["gpus"]
    assert pod.volume_at("/dev/shm")["emptyDir"]["medium"] == "Memory"
    probe = pod.container["startupProbe"]
    assert probe["periodSeconds"] * probe["failureThreshold"] >= 3600


@pytest.mark.parametrize("gpu", ["a100-40", "36000"])
def test_the_values_that_the_planner_prints_are_taken(gpu, tmp_path):
    printed = Command(tmp_path)("plan", "--gpu", gpu, "--gpus", 4, "--format", "helm").stdout
    pod = render(yaml.safe_load(printed)).pod("vllm")
    assert "--tensor-parallel-size=4" in pod.command
    assert pod.container["resources"]["limits"]["nvidia.com/gpu"] == 4


def test_replicas_of_vllm_are_addressed_one_by_one():
    release = render(VARIATIONS["site"])
    urls = map(urlsplit, settings_of(release.pod("server").environment).llm_urls)
    reached = [[pod for pod, _ in release.reached_at(url.hostname, url.port)] for url in urls]
    assert reached == [[pod] for pod in release.having("vllm")]
    assert len(reached) == 3


def test_a_sites_registry_digest_authorities_and_monitors_apply():
    release = render(VARIATIONS["site"])
    registry = VARIATIONS["site"]["registry"]
    assert all(pod.container["image"].startswith(f"{registry}/") for pod in release.pods)
    assert release.pod("vllm").container["image"] == f"{registry}/{IMAGES['vllm']}@{DIGEST}"
    for pod in release.having("server", "smoke", "ray-worker"):
        folder, _, file = pod.environment["SSL_CERT_FILE"].rpartition("/")
        assert pod.volume_at(folder)["configMap"]["items"] == [{"key": "all.pem", "path": file}]
    [ingress] = release.all("Ingress").values()
    [path] = ingress["spec"]["rules"][0]["http"]["paths"]
    [(pod, _)] = release.behind(release.all("Service")[path["backend"]["service"]["name"]])
    assert pod.component == "server"
    monitor = release.all("ServiceMonitor")["greenroom"]["spec"]["endpoints"][0]
    assert monitor["authorization"]["credentials"] == pod.secret_keys["GREENROOM_API_KEY"]


def test_in_maintenance_the_servers_pod_has_its_volume_and_settings_and_no_probe_to_kill_it():
    usual, idle = (render({"server": {"maintenance": on}}).pod("server") for on in (False, True))
    assert (idle.command[0], idle.environment) == ("sleep", usual.environment)
    assert idle.volume_at("/data") == usual.volume_at("/data")
    assert not [field for field in idle.container if field.endswith("Probe")]


def test_an_existing_service_takes_the_place_of_the_charts():
    release = render(VARIATIONS["existing-all"])
    assert {pod.component for pod in release.pods} == {"server", "embed", "smoke"}
    assert not release.all("Secret")
    assert not release.all("PersistentVolumeClaim")
    settings = settings_of(release.pod("smoke").environment)
    assert (len(settings.llm_urls), settings.llm_model) == (2, "theirs")
    assert settings.ray_token.get_secret_value() == "theirs/auth_token"


@pytest.mark.parametrize(
    ("values", "cause"),
    [
        ({"vllm": {"gpu": "L40S"}}, "Profiles that fit such GPUs: awq-2x48, bf16-4x80"),
        ({"vllm": {"profile": "bf16-2x141", "gpuMemoryMiB": 81559}}, "yours have 81559 MiB"),
        ({"vllm": {"profile": "awq"}}, "Choose one of: awq-1x80"),
        ({"vllm": {"backend": "jsonformer"}}, "Choose one of: auto"),
        ({"vllm": {"extraArgs": ["--tensor_parallel_size=3"]}}, "which the chart sets"),
        ({"vllm": {"env": {"VLLM_NO_USAGE_STATS": 0}}}, "which the chart sets"),
        ({"vllm": {"resources": {"limits": {"nvidia.com/gpu": 2}}}}, "The plan decides"),
        ({"vllm": {"replica": 2}}, "replica"),
        ({"images": {"vllm": {"tag": "latest"}}}, "/images/vllm/tag"),
        ({"vllm": {"existing": {"urls": ["http://gpu-1/v1"]}}}, "vllm.existing.peers"),
        ({"falkordb": {"existing": {"url": "redis://:secret@graph"}}}, "/falkordb/existing/url"),
        ({"ray": {"existing": EXISTING_RAY}}, "secrets.from.ray-token"),
        ({"ingress": {"enabled": True, "host": "a.internal"}}, "networkPolicy.clients"),
        ({"serviceMonitor": {"enabled": True}}, "networkPolicy.prometheus"),
        ({"networkPolicy": {"clients": [{"ipBlock": {"cidr": "0.0.0.0/0"}}]}}, "cidr"),
    ],
)
def test_values_that_could_not_work_fail_at_template(values, cause):
    assert cause in refusal(values)


def test_the_ingress_passes_uploads_of_the_servers_size_and_buffers_nothing():
    site, nginx = VARIATIONS["site"], "nginx.ingress.kubernetes.io/proxy-"
    ingress = site["ingress"] | {"annotations": {f"{nginx}read-timeout": "90"}}
    for size, passed in [(1500, "1500m"), (5, "32m")]:
        release = render(site | {"server": {"uploadMB": size}, "ingress": ingress})
        assert settings_of(release.pod("server").environment).upload_mb == size
        assert release.all("Ingress")["greenroom"]["metadata"]["annotations"] == {
            f"{nginx}body-size": passed,
            f"{nginx}buffering": "off",
            f"{nginx}request-buffering": "off",
            f"{nginx}read-timeout": "90",
        }


def test_the_manuals_values_render_no_service_that_exists_already():
    values, _ = blocks("yaml", "docs/deploying.md")
    components = {pod.component for pod in render(yaml.safe_load(values)).pods}
    assert components & {"server", "vllm", "falkordb", "ray-head"} == {"server"}


def test_a_secret_with_a_newline_is_the_same_key_to_every_server():
    release = render({})
    vllm, falkordb = release.pod("vllm"), release.pod("falkordb")
    given = started(vllm.start, vllm.environment | {"VLLM_API_KEY": "se$ame\r\n"})
    assert given.environment["VLLM_API_KEY"] == "se$ame"
    secret, probe = {"REDISCLI_AUTH": "hunter 2\n"}, falkordb.container["readinessProbe"]
    assert option(started(falkordb.start, secret).words, "--requirepass") == "hunter 2"
    assert started(probe["exec"]["command"], secret).environment["REDISCLI_AUTH"] == "hunter 2"


def test_an_old_driver_stops_vllm_unless_compatibility_is_set():
    usual, lenient = (
        render({"vllm": {"cudaCompatibility": on}}).pod("vllm") for on in (False, True)
    )
    assert "vllm.cudaCompatibility" in started(usual.start, usual.environment, "570.1").stderr
    assert started(lenient.start, lenient.environment, "570.1").returncode == 0


@variations
def test_the_charts_own_services_are_allowed_whatever_their_addresses(variation):
    for pod in render(VARIATIONS[variation]).having("server", "smoke", "ray-worker"):
        own = settings_of(pod.environment)
        urls = [
            *own.llm_urls,
            own.embed_url,
            own.graph_url,
            f"ray://{own.ray_address}",
            *pod.command,
        ]
        hosts = {urlsplit(url).hostname or "" for url in urls if url}
        ours = {host for host in hosts if host.startswith("greenroom")}
        assert ours
        assert ours <= set(own.allow_hosts.split(","))
        assert not (hosts - ours) & set(own.allow_hosts.split(","))


def test_the_smoke_test_calls_the_server():
    release = render({})
    url = urlsplit(option(release.pod("smoke").command, "--server"))
    assert [pod.component for pod, _ in release.reached_at(url.hostname, url.port)] == ["server"]
