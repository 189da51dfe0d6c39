"""The container images of a deployment. A site's registry goes in front of each name."""

from importlib.metadata import version

IMAGES = {
    "greenroom": f"greenroom:{version('greenroom')}",
    "vllm": "vllm/vllm-openai:v0.33.0",
    "falkordb": "falkordb/falkordb-server:v4.16.3",
}
