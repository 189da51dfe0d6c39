# The Greenroom image. From the root of a checkout:
#
#     docker build -f infra/Dockerfile --build-arg PIP_EXTRA_INDEX_URL="$TORCH_CPU_INDEX" -t greenroom:0.2.0 .
#
# Podman takes the same arguments. docs/deploying.md explains them.

# Debian 12 or later with Python 3.11 or later: the embedded FalkorDB needs glibc 2.35.
ARG BASE=python:3.11-slim-bookworm

FROM ${BASE} AS build
RUN apt-get update \
    && apt-get install --yes --no-install-recommends build-essential \
    && rm -rf /var/lib/apt/lists/*
# pip reads these from the environment. They may hold a password, and stay out of the last stage.
ARG PIP_INDEX_URL
ARG PIP_EXTRA_INDEX_URL
ARG PIP_FIND_LINKS
ARG TORCH_BUILD=+cpu
ENV PATH=/opt/greenroom/venv/bin:$PATH \
    PIP_NO_CACHE_DIR=1 \
    PIP_DISABLE_PIP_VERSION_CHECK=1
RUN python -m venv /opt/greenroom/venv
WORKDIR /source

# The two slow ones come first, so that a change to the code does not repeat them.
COPY requirements.lock infra/pip.sh ./
RUN --mount=type=secret,id=pip_cert sh pip.sh torch "$TORCH_BUILD"
# By default llama.cpp is built for the builder's own CPU, and crashes on an older one.
RUN --mount=type=secret,id=pip_cert \
    CMAKE_ARGS="-DGGML_NATIVE=OFF -DLLAVA_BUILD=OFF" CMAKE_BUILD_PARALLEL_LEVEL="$(nproc)" \
    sh pip.sh --no-binary llama-cpp-python llama-cpp-python

COPY pyproject.toml README.md LICENSE ./
COPY services services
COPY adapters adapters
COPY simulation simulation
COPY examples examples
COPY examples /opt/greenroom/examples
# COPY keeps the checkout's permissions, which may be for its owner alone.
RUN --mount=type=secret,id=pip_cert sh pip.sh ".[local,zep]" \
    && pip check \
    && chmod -R a+rX /opt/greenroom/examples

FROM ${BASE}
# FalkorDB and llama.cpp need the libraries, and Compose under Podman needs socat.
RUN apt-get update \
    && apt-get install --yes --no-install-recommends ca-certificates libgomp1 libssl3 libstdc++6 socat \
    && rm -rf /var/lib/apt/lists/* \
    && groupadd --gid 10001 greenroom \
    && useradd --uid 10001 --gid 10001 --no-create-home --home-dir /tmp greenroom \
    && install --directory --owner 10001 --group 10001 /data /models
COPY --from=build /opt/greenroom /opt/greenroom
# PyTorch asks for the user's name, which a cluster that picks its own uid does not give.
ENV PATH=/opt/greenroom/venv/bin:$PATH \
    HOME=/tmp \
    USER=greenroom \
    PYTHONUNBUFFERED=1 \
    GREENROOM_HOME=/data \
    GREENROOM_MODELS=/models
LABEL org.opencontainers.image.title="Greenroom" \
    org.opencontainers.image.licenses="Apache-2.0 AND SSPL-1.0"
# By number, or Kubernetes cannot tell that it is not root.
USER 10001:10001
WORKDIR /data
EXPOSE 8700
CMD ["greenroom", "serve", "--host", "0.0.0.0"]
