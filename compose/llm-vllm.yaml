# The model server on GPUs. MODEL, FIRST_GPUS, BACKEND and VLLM_ARGS come from a profile or a plan.
services:
  llm:
    image: ${REGISTRY:+${REGISTRY}/}vllm/vllm-openai:v0.33.0
    # Replies must not run on in whitespace, and vLLM takes that switch only with two backends.
    entrypoint:
      - sh
      - -c
      - |
        case "$$*" in *backend=guidance*|*backend=xgrammar*)
          set -- "$$@" --structured-outputs-config.disable_any_whitespace=true ;;
        esac
        driver=$$(nvidia-smi --query-gpu=driver_version --format=csv,noheader | head -n 1 | cut -d . -f 1)
        if [ "$${driver:-580}" -lt 580 ] && [ "$$VLLM_ENABLE_CUDA_COMPATIBILITY" != 1 ]; then
          echo "NVIDIA's driver is $$driver, and vLLM needs 580. Upgrade it or, on data-centre GPUs, set CUDA_COMPATIBILITY=1 in .env." >&2
          exit 3
        fi
        exec "$$@"
      - sh
    command: >-
      vllm serve /models/${MODEL:?run configure.sh} --served-model-name ${MODEL} --host 0.0.0.0 --port 8000
      --structured-outputs-config.backend=${BACKEND:?run configure.sh} ${VLLM_ARGS:?run configure.sh}
    user: "10001:10001"
    environment:
      VLLM_API_KEY: ${LLM_API_KEY}
      VLLM_NO_USAGE_STATS: "1"
      DO_NOT_TRACK: "1"
      HF_HUB_OFFLINE: "1"
      VLLM_ENABLE_CUDA_COMPATIBILITY: ${CUDA_COMPATIBILITY:-0}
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
              device_ids: ["${GPU_IDS:-${FIRST_GPUS:?run configure.sh}}"] # One string may list several.
              capabilities: [gpu]
