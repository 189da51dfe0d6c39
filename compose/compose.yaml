# Run `sh configure.sh PROFILE MODELS_FOLDER` first. docs/deploying.md has the whole way.
name: greenroom

x-confined: &confined
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  init: true
  restart: unless-stopped
  networks: [inside]
  logging: {driver: json-file, options: {max-size: 20m, max-file: "5"}} # Podman has no `local`.

x-greenroom: &greenroom
  <<: *confined
  image: ${REGISTRY:+${REGISTRY}/}greenroom:0.2.0
  tmpfs: ["/tmp:mode=1777"]
  shm_size: 1g # Ray's object store. A study and a smoke test are each a node too.

x-models: &models
  type: bind
  source: ${MODELS:?run configure.sh}
  target: /models
  read_only: true
  bind: {create_host_path: false}

x-ray: &ray
  GREENROOM_RAY_ADDRESS: ray-head:6380
  GREENROOM_RAY_TOKEN: ${RAY_TOKEN:?run configure.sh}

x-client: &client
  <<: *ray
  GREENROOM_HOME: /data
  GREENROOM_OFFLINE: "1"
  GREENROOM_LLM_URL: http://llm:8000/v1
  GREENROOM_LLM_API_KEY: ${LLM_API_KEY:?run configure.sh}
  GREENROOM_EMBED_URL: http://embed:8100/v1
  GREENROOM_EMBED_API_KEY: ${EMBED_API_KEY:?run configure.sh}
  GREENROOM_RERANK_URL: http://embed:8100/v1
  GREENROOM_RERANK_API_KEY: ${EMBED_API_KEY}
  GREENROOM_GRAPH_URL: redis://falkordb:6379
  GREENROOM_GRAPH_PASSWORD: ${GRAPH_PASSWORD:?run configure.sh}

# Each test is a line for the shell, since Podman splits the words of a list again.
x-checked: &checked
  interval: 10s
  timeout: 10s
  retries: 6
  start_period: 5m

services:
  llm:
    <<: *confined
    extends: {file: "llm-${LLM:-vllm}.yaml", service: llm}
    volumes: [*models]
    healthcheck:
      <<: *checked
      test: python3 -c "import http.client as h; c = h.HTTPConnection('127.0.0.1', 8000); c.request('GET', '/health'); assert c.getresponse().status == 200"
      start_period: 60m # Weights can take 40 minutes to load.

  embed:
    <<: *greenroom
    command: greenroom embed serve --host 0.0.0.0 --port 8100
    environment:
      GREENROOM_EMBED_API_KEY: ${EMBED_API_KEY}
      GREENROOM_MODELS: /models
      GREENROOM_OFFLINE: "1"
    volumes: [*models]
    healthcheck:
      <<: *checked
      test: python3 -c "import http.client as h; c = h.HTTPConnection('127.0.0.1', 8100); c.request('GET', '/health'); assert c.getresponse().status == 200"

  falkordb:
    <<: *confined
    image: ${REGISTRY:+${REGISTRY}/}falkordb/falkordb-server:v4.16.3
    # The image's own start-up has no password, no append-only file and a one-second query limit.
    entrypoint: [sh, -c]
    command:
      - >-
        exec redis-server --port 6379 --requirepass "$$REDISCLI_AUTH"
        --dir /var/lib/falkordb/data --appendonly yes --save ""
        --loadmodule /var/lib/falkordb/bin/falkordb.so TIMEOUT 0 CMD_INFO no
    environment:
      REDISCLI_AUTH: ${GRAPH_PASSWORD}
    volumes: ["graph:/var/lib/falkordb/data"]
    cap_add: [DAC_OVERRIDE] # The image runs as root, and its data folder may be another user's.
    stop_grace_period: 1m
    healthcheck:
      <<: *checked
      test: [CMD-SHELL, "redis-cli -p 6379 ping | grep -q PONG"]

  ray-head:
    <<: *greenroom
    command: greenroom ray head --port 6380
    environment:
      GREENROOM_RAY_TOKEN: ${RAY_TOKEN}
    healthcheck:
      <<: *checked
      test: python3 -c "import socket; socket.create_connection((socket.gethostname(), 6380))"

  ray-worker:
    <<: *greenroom
    command: greenroom ray worker --cpus 1 --port 6381
    environment: *ray
    deploy:
      replicas: ${RAY_WORKERS:-2}
    depends_on:
      ray-head: {condition: service_healthy}
    healthcheck:
      <<: *checked
      test: python3 -c "import socket; socket.create_connection(('127.0.0.1', 6381))"

  greenroom:
    <<: *greenroom
    extends: {file: "engine-${ENGINE:-docker}.yaml", service: greenroom}
    command: greenroom serve --host 0.0.0.0 --port 8700
    environment:
      <<: *client
      GREENROOM_API_KEY: ${API_KEY:?run configure.sh} # The first admin's.
      GREENROOM_UPLOAD_MB: ${UPLOAD_MB:-200}
      GREENROOM_STUDIES_AT_ONCE: ${STUDIES_AT_ONCE:-1}
    volumes: ["data:/data"]
    stop_grace_period: 1m # For its studies to pause.
    depends_on: # Not on the model: work is accepted while it loads, and waits.
      embed: {condition: service_healthy}
      falkordb: {condition: service_healthy}
    healthcheck:
      <<: *checked
      test: python3 -c "import http.client as h; c = h.HTTPConnection('127.0.0.1', 8700); c.request('GET', '/readyz'); assert c.getresponse().status == 200"

  # Podman gives `door` a way out, so there it is left to a container that holds nothing.
  relay:
    <<: *greenroom
    profiles: [podman]
    command: socat TCP-LISTEN:8700,fork,reuseaddr TCP:greenroom:8700
    networks: [inside, door]
    ports: ["${LISTEN:-127.0.0.1:8700}:8700"]

  # docker compose run --rm smoke
  smoke:
    <<: *greenroom
    profiles: [smoke]
    restart: "no"
    command: greenroom smoke --server http://greenroom:8700
    environment: *client
    volumes: ["data:/data"] # Where `--load` leaves its rates.
    depends_on:
      llm: {condition: service_healthy}
      embed: {condition: service_healthy}
      falkordb: {condition: service_healthy}
      ray-worker: {condition: service_healthy}
      greenroom: {condition: service_healthy}

networks:
  inside:
    internal: true
  # Docker publishes no port from an internal network. With no masquerading, this one has no way out
  # that a reply could take back, unless the site routes Docker's subnets.
  door:
    driver_opts:
      com.docker.network.bridge.enable_ip_masquerade: "false"

volumes:
  data:
  graph:
