"""The cpu stack's folder of weights: `python -m tests.deploy.models FOLDER`."""

import shutil
import sys
from pathlib import Path

from greenroom._runtime.embedded import launch
from greenroom_adapters import embeddings, loop, reranking
from greenroom_adapters.hub import ModelCache


def fill(models):
    cache = ModelCache(print)
    for name in (embeddings.DEFAULT_MODEL, reranking.DEFAULT_MODEL):
        shutil.copytree(cache.folder(name, "the cache"), models / name)
    (models / launch.DEFAULT_MODEL).mkdir(parents=True)
    weights = loop.run(launch.gguf_for(launch.DEFAULT_MODEL, cache))
    shutil.copy(weights, models / launch.DEFAULT_MODEL)
    return models


if __name__ == "__main__":
    fill(Path(sys.argv[1]))
