# The model server on GPUs. MODEL, GPUS, BACKEND and VLLM_ARGS come from a file in profiles/.
services:
  llm:
    image: ${REGISTRY:+${REGISTRY}/}vllm/vllm-openai:v0.33.0
    entrypoint: [vllm, serve]
    command: >-
      /models/${MODEL:?run configure.sh} --served-model-name ${MODEL} --host 0.0.0.0 --port 8000
      --structured-outputs-config.backend=${BACKEND:?run configure.sh} ${VLLM_ARGS:?run configure.sh}
    user: "10001:10001"
    environment:
      VLLM_API_KEY: ${LLM_API_KEY}
      VLLM_NO_USAGE_STATS: "1"
      DO_NOT_TRACK: "1"
      HF_HUB_OFFLINE: "1"
      VLLM_REGEX_COMPILATION_TIMEOUT_S: "300" # Outlines needs longer than the default.
      VLLM_HOST_IP: 127.0.0.1 # Or it finds one by a route probe towards a public DNS server.
      HOME: /tmp
      USER: vllm # PyTorch asks for a name, and this user id has none.
    tmpfs: ["/tmp:mode=1777,exec"] # Kernels are compiled there and then loaded.
    shm_size: 16g # NCCL fails with the default of 64 MB.
    deploy:
      resources:
        reservations:
          devices:
            - driver: nvidia
              count: ${GPUS:?run configure.sh}
              capabilities: [gpu]
