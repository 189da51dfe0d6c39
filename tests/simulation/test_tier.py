import pytest

from greenroom_simulation.tier import tier_for


@pytest.mark.parametrize(
    ("model", "context", "chosen", "name"),
    [
        ("Qwen/Qwen2.5-72B-Instruct", 32768, None, "full"),
        ("something-new", 8192, None, "full"),
        ("ibm-granite/granite-3.3-8b-instruct", 32768, None, "full"),
        ("Qwen/Qwen2.5-72B-Instruct", 4096, None, "compact"),
        ("granite-3.3-2b-instruct-Q4_0", 32768, None, "compact"),
        ("granite3.3:2b", 32768, None, "compact"),
        ("/models/SmolLM2-1.7B-Instruct.gguf", 8192, None, "compact"),
        ("granite3.3:2b", 32768, "full", "full"),
        ("Qwen/Qwen2.5-72B-Instruct", 32768, "compact", "compact"),
    ],
)
def test_small_models_and_short_contexts_are_compact_unless_a_setting_says(
    model, context, chosen, name
):
    assert tier_for(model, context, chosen).name == name


def test_the_full_tier_takes_its_budgets_from_the_context_and_makes_no_concession():
    small, large = (tier_for("any", context) for context in (16384, 131072))
    assert (large.background, large.part) == (8 * small.background, 8 * small.part)
    assert (large.draws_impulses, large.checks_extraction) == (False, False)
