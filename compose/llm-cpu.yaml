# The small model in vLLM's place, to try the stack on a machine with no GPU.
services:
  llm:
    image: ${REGISTRY:+${REGISTRY}/}greenroom:0.2.0
    command: greenroom llm serve --profile cpu --host 0.0.0.0 --port 8000
    environment:
      GREENROOM_LLM_API_KEY: ${LLM_API_KEY}
      GREENROOM_MODELS: /models
      GREENROOM_OFFLINE: "1"
    tmpfs: ["/tmp:mode=1777"]
