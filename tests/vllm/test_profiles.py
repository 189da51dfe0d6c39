import pytest
from vllm import envs

from tests.vllm.recording import ENVIRONMENT, LAUNCHES


@pytest.mark.parametrize("launch", LAUNCHES)
def test_a_profile_configures_the_engine_as_its_name_says(configure, launch):
    profile, backend = launch.split()
    build, size = profile.split("-")
    config = configure(LAUNCHES[launch])
    assert config.parallel_config.tensor_parallel_size == int(size.partition("x")[0])
    assert ("awq" in str(config.model_config.quantization)) == (build == "awq")
    assert config.structured_outputs_config.backend == backend
    assert config.cache_config.enable_prefix_caching
    assert config.model_config.max_model_len == 32768
    assert config.model_config.served_model_name == LAUNCHES[launch][1]


@pytest.mark.parametrize(
    ("wrong", "complaint"),
    [
        ("--tensor-parallel-size=3", "divisible by tensor parallel size"),
        ("--max-model-len=65536", "greater than the derived max_model_len"),
        ("--quantization=fp8", "does not match"),
        ("--structured-outputs-config.backend=jsonformer", "2"),
        ("--guided-decoding-backend=outlines", "2"),
    ],
)
def test_a_wrong_argument_is_refused(configure, wrong, complaint):
    """2 is the status with which the parser exits."""
    with pytest.raises((ValueError, SystemExit), match=complaint):
        configure([*LAUNCHES["awq-1x80 auto"], wrong])


def test_the_environment_switches_telemetry_off_with_names_that_vllm_knows():
    assert {name for name in ENVIRONMENT if name.startswith("VLLM_")} | {"VLLM_API_KEY"} <= set(
        envs.environment_variables
    )
    assert envs.VLLM_NO_USAGE_STATS
    assert envs.VLLM_DO_NOT_TRACK
