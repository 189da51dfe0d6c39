# docs/deploying.md explains these. Each component also takes nodeSelector, tolerations and affinity.

registry: "" # Goes in front of each image, such as registry.example.internal/greenroom.
images: # A digest (sha256:...) is added to the tag and decides what runs.
  greenroom: {repository: greenroom, tag: 0.2.0, digest: ""}
  vllm: {repository: vllm/vllm-openai, tag: v0.33.0, digest: ""}
  falkordb: {repository: falkordb/falkordb-server, tag: v4.16.3, digest: ""}
imagePullPolicy: IfNotPresent
imagePullSecrets: [] # [{name: ...}]

# The keys are api-key, llm-api-key, embed-api-key, graph-password and ray-token.
secrets:
  existing: "" # A Secret of yours with those keys. With none, the chart generates one.
  from: {} # Single keys from other Secrets: {ray-token: {name: my-ray, key: auth_token}}

caBundle: {} # The authorities to trust: {configMap: NAME, key: ca.crt}, or `secret` for `configMap`.

models: # The volume of weights. A model named org/name lies in its folder org/name.
  existingClaim: ""
  storageClass: ""
  size: 200Gi
  accessMode: ReadWriteOnce # With this, all pods that read weights are kept on one node.
  loader: false # A pod that mounts the volume writable, to copy weights through.

server:
  settings: {} # Such as {GREENROOM_LLM_CONCURRENCY: 64}
  uploadMB: 200 # The largest document or study that the workbench takes.
  maintenance: false # The pod keeps its volume and serves nothing, so a backup can be restored.
  persistence: {existingClaim: "", storageClass: "", size: 20Gi}
  resources:
    requests: {cpu: 500m, memory: 2Gi}

vllm:
  profile: awq-1x80 # One in plans.yaml, or `cpu` for a small model that needs no GPU.
  plan: {} # What `greenroom plan --format helm` prints. It takes the place of the profile.
  gpu: "" # The GPUs that you have, by a name in plans.yaml. Default: those planned for.
  gpuMemoryMiB: 0 # Or the memory of one, as nvidia-smi gives it.
  backend: guidance # Of guided decoding. Or outlines, xgrammar or auto.
  cudaCompatibility: false # For data-centre GPUs whose driver is older than 580.
  replicas: 1
  gpuResource: nvidia.com/gpu
  runtimeClassName: ""
  sharedMemory: 8Gi
  startupSeconds: 3600 # Weights can take 40 minutes to load.
  extraArgs: []
  env: {} # Such as {NCCL_P2P_DISABLE: 1}
  resources: {} # The GPUs follow from the plan, and so do the default requests.
  tolerations:
    - {key: nvidia.com/gpu, operator: Exists, effect: NoSchedule}
  existing: # Model servers of yours, in place of the chart's.
    urls: []
    model: "" # Default: the first server's only one.
    peers: [] # Where they are, as NetworkPolicy peers.
    ports: [] # Default: those of the URLs. Behind a Service, give the pods' own.

embed:
  model: "" # Default: Greenroom's.
  rerankModel: ""
  replicas: 1
  resources:
    requests: {cpu: 500m, memory: 2Gi}

falkordb:
  persistence: {existingClaim: "", storageClass: "", size: 20Gi}
  resources:
    requests: {cpu: 250m, memory: 1Gi}
  existing: {url: "", peers: [], ports: []}

ray:
  head:
    resources:
      requests: {cpu: 250m, memory: 1Gi}
  worker:
    replicas: 2
    cpus: 1 # A study starts one worker process for each.
    resources:
      requests: {cpu: 500m, memory: 1Gi}
  existing: {address: "", peers: []}

smoke: # `helm test`. It is placed as the server is.
  waitSeconds: 120 # For services that are still starting.

ingress:
  enabled: false
  className: ""
  host: ""
  tlsSecret: ""
  annotations: {} # Added to, or in place of, those for ingress-nginx in templates/ingress.yaml.

serviceMonitor:
  enabled: false
  vllm: true # Opens vLLM's port to Prometheus, and so /invocations, which asks for no key.
  interval: 30s
  labels: {}

networkPolicy:
  enabled: true
  clients: [] # Peers that may reach Greenroom, such as the ingress controller.
  prometheus: [] # Peers that may scrape. Each must select pods by label.
  dns:
    peers:
      - namespaceSelector:
          matchLabels: {kubernetes.io/metadata.name: kube-system}
        podSelector:
          matchLabels: {k8s-app: kube-dns}
      - namespaceSelector: # NodeLocal DNSCache, as a pod or on its node's own network.
          matchLabels: {kubernetes.io/metadata.name: kube-system}
        podSelector:
          matchLabels: {k8s-app: node-local-dns}
      - ipBlock: {cidr: 169.254.20.10/32}
    port: 53 # OpenShift's DNS, on 5353, is always allowed.

podUser: {runAsUser: 10001, runAsGroup: 10001, fsGroup: 10001} # null where the cluster assigns them.
podLabels: {}
podAnnotations: {}
