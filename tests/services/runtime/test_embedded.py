import llama_cpp
import pytest

from greenroom._runtime.embedded.runtime import model_params


@pytest.mark.parametrize(
    ("features", "repacked"),
    [(b"CPU : AVX2 = 1 | REPACK = 1 | ", True), (b"CPU : AVX512 = 1 | AMX_INT8 = 1 | ", False)],
)
def test_only_a_build_with_amx_gives_up_the_fast_weight_layouts(monkeypatch, features, repacked):
    monkeypatch.setattr(llama_cpp, "llama_print_system_info", lambda: features)
    assert model_params().use_extra_bufts is repacked
