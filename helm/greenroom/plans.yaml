# Do not edit. Written by: python -m greenroom._ops.planner.generated
gpus:
  b200: 183359
  h200: 143771
  rtx-pro-6000: 97887
  h100-nvl: 95830
  h100: 81559
  a100-80: 81920
  a100-40: 40960
  rtx-6000-ada: 49140
  a6000: 49140
  l40s: 46068
  l40: 46068
  a40: 46068
  rtx-5090: 32607
  rtx-4090: 24564
  rtx-3090: 24576
  l4: 23034
  a10: 23028
profiles:
  awq-1x80:
    model: Qwen/Qwen2.5-72B-Instruct-AWQ
    gpu: h100
    gpus: 1
    needsMiB: 59331
    args:
    - --tensor-parallel-size=1
    - --max-model-len=32768
    - --gpu-memory-utilization=0.92
    - --max-num-seqs=256
    - --max-num-batched-tokens=4096
    - --enable-prefix-caching
    - --enable-prompt-tokens-details
    - --max-logprobs=20
    - --generation-config=vllm
  awq-2x48:
    model: Qwen/Qwen2.5-72B-Instruct-AWQ
    gpu: l40s
    gpus: 2
    needsMiB: 32384
    args:
    - --tensor-parallel-size=2
    - --max-model-len=32768
    - --gpu-memory-utilization=0.92
    - --max-num-seqs=256
    - --max-num-batched-tokens=4096
    - --enable-prefix-caching
    - --enable-prompt-tokens-details
    - --max-logprobs=20
    - --generation-config=vllm
  bf16-2x141:
    model: Qwen/Qwen2.5-72B-Instruct
    gpu: h200
    gpus: 2
    needsMiB: 86191
    args:
    - --tensor-parallel-size=2
    - --max-model-len=32768
    - --gpu-memory-utilization=0.92
    - --max-num-seqs=256
    - --max-num-batched-tokens=4096
    - --enable-prefix-caching
    - --enable-prompt-tokens-details
    - --max-logprobs=20
    - --generation-config=vllm
  bf16-4x80:
    model: Qwen/Qwen2.5-72B-Instruct
    gpu: h100
    gpus: 4
    needsMiB: 45536
    args:
    - --tensor-parallel-size=4
    - --max-model-len=32768
    - --gpu-memory-utilization=0.92
    - --max-num-seqs=256
    - --max-num-batched-tokens=4096
    - --enable-prefix-caching
    - --enable-prompt-tokens-details
    - --max-logprobs=20
    - --generation-config=vllm
env:
  VLLM_NO_USAGE_STATS: '1'
  DO_NOT_TRACK: '1'
  HF_HUB_OFFLINE: '1'
  VLLM_REGEX_COMPILATION_TIMEOUT_S: '300'
backends:
- auto
- xgrammar
- guidance
- outlines
