"""The planner against logged set-ups of Qwen2.5-72B, and its two commands."""

import json
import os
import shlex
from dataclasses import replace

import pytest

from greenroom._ops.planner.budget import GIB, Budget
from greenroom._ops.planner.checkpoints import QWEN, QWEN_AWQ, read_checkpoint
from greenroom._ops.planner.formats import ENVIRONMENT
from greenroom._ops.planner.generated import generated_files
from greenroom._ops.planner.gpus import MEMORY_MIB, named
from greenroom._ops.planner.planner import DoesNotFit, plan
from greenroom._ops.planner.profiles import PROFILES
from greenroom_simulation.errors import BadInput
from tests.support import qwen
from tests.support.command import ROOT, Command

H100 = "0, GPU-aa11, NVIDIA H100 80GB HBM3, 81559"
L40S = "1, GPU-bb22, NVIDIA L40S, 46068"


@pytest.fixture
def greenroom(tmp_path):
    return Command(tmp_path)


@pytest.fixture
def machine(tmp_path, monkeypatch):
    """Gives it an `nvidia-smi` that lists some GPUs, and a `vllm` that tells how it was started."""
    folder = tmp_path / "bin"
    folder.mkdir()
    monkeypatch.setenv("PATH", f"{folder}:{os.environ['PATH']}")
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)

    def having(*gpus, driver="580.65.06"):
        smi = f"case $1 in *driver*) echo {driver};; *) printf '%s\\n' {shlex.join(gpus)};; esac"
        scripts = {"nvidia-smi": smi, "vllm": 'echo "$@"; env'}
        for name, script in scripts.items():
            (folder / name).write_text(f"#!/bin/sh\n{script}\n")
            (folder / name).chmod(0o755)

    return having


def test_the_built_in_shapes_give_the_checkpoints_sizes_to_the_byte():
    assert QWEN.shape.weight_bytes() == 145_412_407_296
    assert QWEN_AWQ.shape.weight_bytes() == 41_595_518_976
    assert QWEN.shape.token_bytes() == 327_680


@pytest.mark.parametrize(
    ("build", "gpus", "logged"), [(QWEN, 4, 33.98), (QWEN, 2, 67.8), (QWEN_AWQ, 1, 38.76)]
)
def test_weights_are_within_two_percent_of_the_logs(build, gpus, logged):
    assert build.shape.weight_bytes(gpus) / GIB == pytest.approx(logged, rel=0.02)


def test_the_kv_cache_errs_low_against_the_logs():
    assert 67_024 / 3 < Budget(QWEN.shape, named("l40s", 4), 0.90).tokens < 67_024
    assert 0 < Budget(QWEN.shape, named("a100-80", 2)).left < 6.77 * GIB
    assert Budget(QWEN.shape, named("a100-40", 4), 0.95).tokens == 0


def test_the_verdicts_are_those_of_the_logs():
    assert not plan([QWEN], named("l40s", 4)).marginal
    assert "marginal" in plan([QWEN], named("a100-80", 2)).warnings[0]
    with pytest.raises(DoesNotFit):
        plan([QWEN], named("a100-40", 4))


@pytest.mark.parametrize(
    ("gpu", "count", "build"),
    [("h100", 1, QWEN_AWQ), ("a100-80", 2, QWEN_AWQ), ("h200", 2, QWEN), ("H100", 4, QWEN)],
)
def test_16_bits_are_chosen_only_where_they_leave_room_to_work(gpu, count, build):
    assert plan([QWEN, QWEN_AWQ], named(gpu, count)).checkpoint == build


def test_every_plan_has_room_for_its_context_and_every_offered_option_is_granted():
    offered = 0
    for gpus in (named(name, count) for name in MEMORY_MIB for count in range(1, 9)):
        try:
            serving = plan([QWEN, QWEN_AWQ], gpus)
        except DoesNotFit as refusal:
            for option in refusal.options:
                wanted = option.checkpoint.quantization, option.context
                assert plan([QWEN, QWEN_AWQ], option.gpus, *wanted) == option
                offered += 1
        else:
            least = replace(gpus, memory_mib=serving.budget.needs_mib(serving.context))
            assert least.memory_mib <= gpus.memory_mib
            assert replace(serving.budget, gpus=least).tokens >= serving.context
    assert offered > 50


def test_bf16_on_one_h100_is_refused_with_the_arithmetic_and_what_fits(greenroom):
    said = greenroom("plan", "--gpu", "h100", "--quantization", "none", status=3).stderr
    assert "135.43 GiB  weights" in said
    assert "--gpus 1 --quantization awq" in said
    assert "--gpus 4 --quantization none" in said


def test_three_gpus_are_refused_with_the_reason_and_what_fits(greenroom):
    done = greenroom("plan", "--gpu", "h100", "--gpus", 3, "--json", status=3)
    refusal = json.loads(done.stdout)
    assert "64 attention heads do not divide by 3" in refusal["reason"]
    assert {(o["gpus"], o["quantization"]) for o in refusal["options"]} >= {(2, "awq"), (4, "none")}


@pytest.mark.parametrize("build", [QWEN, QWEN_AWQ])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_config_file_gives_the_built_in_shape(tmp_path, build, encoding):
    (tmp_path / "config.json").write_text(json.dumps(qwen.CONFIGS[build.name]), encoding)
    assert read_checkpoint(tmp_path, None).shape == build.shape


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"model_type": "mixtral"}, "a model of type mixtral"),
        ({"hidden_size": "8192"}, "hidden_size"),
        ({"num_attention_heads": 0}, "num_attention_heads"),
        ({"quantization_config": {"quant_method": "gptq"}}, "quant_method"),
    ],
)
def test_a_model_that_the_arithmetic_does_not_cover_is_refused(tmp_path, change, cause):
    with pytest.raises(BadInput, match=cause):
        read_checkpoint(qwen.checkpoint(tmp_path / "model", qwen.BF16 | change), None)


def test_the_charts_and_the_compose_stacks_profiles_are_the_planners():
    generated = generated_files()
    assert {path: (ROOT / path).read_text() for path in generated} == generated
    assert {path.stem for path in ROOT.glob("compose/profiles/*")} == PROFILES.keys()


def test_detection_counts_the_visible_gpus_and_plans_for_the_smallest(
    greenroom, machine, monkeypatch
):
    def planned():
        found = json.loads(greenroom("plan", "--json").stdout)
        return found["gpus"], found["gpu_memory_mib"]

    machine(H100, L40S)
    assert planned() == (2, 46068)
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "GPU-aa")
    assert planned() == (1, 81559)
    machine("0, GPU-aa11, NVIDIA GB10, [N/A]")
    assert "--gpu NAME" in greenroom("plan", status=2).stderr


def test_llm_serve_starts_vllm_from_a_profile_with_its_key_out_of_sight(
    greenroom, machine, tmp_path
):
    machine(H100)
    folder = qwen.checkpoint(tmp_path / "models" / QWEN_AWQ.name, qwen.AWQ)
    options = ("--profile", "awq-1x80", "--backend", "outlines")
    settings = {"models": tmp_path / "models", "llm_api_key": "sesame"}
    arguments, *environment = greenroom.apart(
        "llm", "serve", *options, **settings
    ).stdout.splitlines()
    printed = greenroom("plan", *options, "--format", "vllm", **settings).stdout
    assert printed.replace("\\", "").split()[len(ENVIRONMENT) + 1 :] == arguments.split()
    assert arguments.startswith(f"serve {folder} ")
    assert "backend=outlines" in arguments
    assert "sesame" not in arguments
    assert {"VLLM_API_KEY=sesame", "VLLM_NO_USAGE_STATS=1", "HF_HUB_OFFLINE=1"} <= set(environment)


@pytest.mark.parametrize(
    ("options", "status", "cause"),
    [
        (("--profile", "bf16-4x80"), 3, "needs 4 x"),
        (("--profile", "awq-1x80"), 2, "no weights"),
        (("--profile", "awq"), 2, "awq-1x80, "),
        (("--host", "0.0.0.0"), 2, "GREENROOM_LLM_API_KEY"),
    ],
)
def test_llm_serve_starts_nothing_that_would_fail(greenroom, machine, options, status, cause):
    machine(H100)
    done = greenroom("llm", "serve", *options, status=status)
    assert cause in done.stderr
    assert not done.stdout


def test_an_old_driver_is_refused_unless_compatibility_is_set(greenroom, machine, tmp_path):
    machine(H100, driver="570.86.15")
    qwen.checkpoint(tmp_path / "models" / QWEN_AWQ.name, qwen.AWQ)
    refused = greenroom("llm", "serve", models=tmp_path / "models", status=3)
    assert "driver is 570.86.15, and vLLM needs 580" in refused.stderr
    said = greenroom.apart("llm", "serve", models=tmp_path / "models", cuda_compatibility=1).stdout
    assert "backend=guidance --structured-outputs-config.disable_any_whitespace=true" in said
    assert "VLLM_ENABLE_CUDA_COMPATIBILITY=1" in said.splitlines()
