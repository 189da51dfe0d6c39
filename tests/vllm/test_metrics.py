from prometheus_client import REGISTRY
from vllm.v1.metrics.loggers import PrometheusStatLogger

from tests.support.monitoring import metric_names
from tests.vllm.recording import LAUNCHES


def test_an_engine_exports_every_vllm_metric_in_the_alerts_and_the_dashboard(configure):
    PrometheusStatLogger(configure(LAUNCHES["awq-1x80 auto"]))
    exported = {sample.name for family in REGISTRY.collect() for sample in family.samples}
    used = {name for name in metric_names() if name.startswith("vllm:")}
    assert "vllm:kv_cache_usage_perc" in used
    assert used <= exported
    assert "vllm:gpu_cache_usage_perc" not in exported  # Its name in older versions.
