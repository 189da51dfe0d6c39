"""Greenroom on real vLLM, with a production profile's flags and a tiny model on the CPU.

It runs under infra/check-vllm.sh. The model is too small for its answers to mean anything, but it
is sent the `full` tier's prompts. The tests share one server, in a namespace with only loopback.
"""

import json
import os
import signal
import subprocess
import sys

import pytest
from huggingface_hub import snapshot_download
from prometheus_client.parser import text_string_to_metric_families

from greenroom._ops.planner import formats, profiles
from greenroom._ops.planner.choices import DEFAULT_BACKEND
from greenroom_adapters import embeddings, reranking
from greenroom_adapters.hub import ModelCache
from tests.support.command import EXAMPLE, GREENROOM, ROOT, actions, environment, wait_until
from tests.support.namespace import loopback_only

pytestmark = pytest.mark.timeout(7200)

MODEL = "HuggingFaceTB/SmolLM2-360M-Instruct"
DRAFTS = [ROOT / f"examples/ferry-{name}.md" for name in ("candid", "formal")]
# The model cannot think of distinct groups by itself.
AUDIENCE = ("--audience", "Commuters 60%, Pensioners 40%")
ON_A_CPU = (
    *(f"--served-model-name={MODEL}", "--max-model-len=8192", "--dtype=float32", "--enforce-eager"),
    # On a CPU, a seeded request whose prompt is split kills the engine.
    *("--no-enable-chunked-prefill", "--max-num-batched-tokens=8192"),
)
CPU_SETTINGS = {
    "VLLM_TARGET_DEVICE": "cpu",
    "VLLM_HOST_IP": "127.0.0.1",
    "GLOO_SOCKET_IFNAME": "lo",
    "VLLM_CPU_KVCACHE_SPACE": "6",
    "VLLM_CPU_OMP_THREADS_BIND": "nobind",
    "VLLM_API_KEY": "a-key",
}
FETCH = "import httpx; print(httpx.get('http://127.0.0.1:8000/metrics', trust_env=False).text)"


class Site:
    def __init__(self, folder, enter):
        self.folder, self._enter = folder, enter

    def tokens(self):
        """Prompt tokens, and those of them that were cached, by vLLM's own count."""
        command = [*self._enter, sys.executable, "-c", FETCH]
        page = subprocess.run(command, capture_output=True, text=True).stdout
        samples = (s for family in text_string_to_metric_families(page) for s in family.samples)
        counts = {sample.name: sample.value for sample in samples}
        return counts and [counts[f"vllm:prompt_tokens{end}_total"] for end in ("", "_cached")]

    def greenroom(self, *arguments):
        before = self.tokens()
        settings = environment(
            home=self.folder / "home",
            offline=1,
            llm_url="http://127.0.0.1:8000/v1",
            llm_api_key="a-key",
            llm_tier="full",
            llm_timeout=1800,
            llm_concurrency=16,
        )
        command = [*self._enter, GREENROOM, *map(str, arguments)]
        with (self.folder / f"{arguments[0]}.log").open("w+") as log:
            result = subprocess.run(
                command, cwd=self.folder, env=settings, stdout=subprocess.PIPE, stderr=log
            )
            log.seek(0)
            assert result.returncode == 0, result.stdout.decode() + log.read()[-3000:]
        sent, cached = (now - then for now, then in zip(self.tokens(), before, strict=True))
        print(f"\n{arguments[0]}: vLLM had cached {cached / sent:.0%} of {sent:,.0f} prompt tokens")
        return json.loads(result.stdout), cached


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    weights = snapshot_download(MODEL, allow_patterns=["*.json", "model.safetensors"])
    for name in (embeddings.DEFAULT_MODEL, reranking.DEFAULT_MODEL):
        ModelCache(print).folder(name, "the cache")
    production = profiles.profile("awq-1x80")
    arguments = formats.vllm_arguments(production, weights, DEFAULT_BACKEND, "127.0.0.1", 8000)
    with (
        loopback_only() as enter,
        (folder / "vllm.log").open("w") as log,
        subprocess.Popen(
            [*enter, ROOT / ".venv/vllm/bin/vllm", *arguments, *ON_A_CPU],
            env=os.environ | formats.ENVIRONMENT | CPU_SETTINGS,
            stdout=log,
            stderr=log,
            start_new_session=True,
        ) as vllm,
    ):
        site = Site(folder, enter)
        try:
            wait_until(lambda: vllm.poll() is not None or site.tokens(), 1200, every=5)
            assert vllm.poll() is None, (folder / "vllm.log").read_text()[-6000:]
            yield site
        finally:
            if vllm.poll() is None:
                os.killpg(vllm.pid, signal.SIGTERM)


def test_the_smoke_test_passes(site):
    result, _ = site.greenroom("smoke", "--json")
    assert result["checks"][-1]["name"] == "turn"


def test_a_pretest_reaches_a_verdict(site):
    options = ("--background", EXAMPLE, "--people", 6, "--out", "pretest", "--json")
    result, cached = site.greenroom("pretest", *DRAFTS, *AUDIENCE, *options)
    assert "winner" in result
    assert cached > 0


def test_a_short_study_finishes(site):
    options = ("--agents", 6, "--rounds", 2, "--out", "study", "--json")
    _, cached = site.greenroom("run", EXAMPLE, *AUDIENCE, *options)
    assert actions(site.folder / "study")
    assert cached > 0
