{{- $vllm := .Values.vllm }}
{{- if not $vllm.existing.urls }}
{{- $name := print (include "greenroom.name" .) "-vllm" }}
{{- $plan := include "greenroom.plan" . | fromYaml }}
{{- $pod := dict "root" . "component" "vllm" "image" "greenroom" "models" "read" }}
{{- $key := "GREENROOM_LLM_API_KEY" }}
{{- $env := dict "GREENROOM_MODELS" "/models" "GREENROOM_OFFLINE" "1" }}
{{- $resources := dict "requests" (dict "cpu" "1" "memory" "4Gi") }}
{{- if $plan }}
  {{- $_ := set $pod "image" "vllm" }}
  {{- $_ := set $pod "shm" $vllm.sharedMemory }}
  {{- $key = "VLLM_API_KEY" }}
  {{- /* With no address, vLLM finds one by a route probe towards a public DNS server. */}}
  {{- $env = merge (dict "VLLM_HOST_IP" "127.0.0.1" "VLLM_ENABLE_CUDA_COMPATIBILITY" (ternary "0" "1" (empty $vllm.cudaCompatibility))) (.Files.Get "plans.yaml" | fromYaml).env }}
  {{- /* vLLM keeps a core busy for each GPU, one for its scheduler and one for HTTP. */}}
  {{- $requests := dict "cpu" (add $plan.gpus 2) "memory" (printf "%dGi" (add (mul $plan.gpus 8) 8)) }}
  {{- $resources = dict "requests" $requests "limits" (dict $vllm.gpuResource (int $plan.gpus)) }}
{{- end }}
{{- range $vllm.resources }}
  {{- if hasKey . $vllm.gpuResource }}
    {{- fail (printf "The plan decides the number of GPUs. Remove %s from vllm.resources, and choose another vllm.profile or vllm.plan." $vllm.gpuResource) }}
  {{- end }}
{{- end }}
{{- range $variable, $_ := $vllm.env }}
  {{- if or (hasKey $env $variable) (has $variable (list $key "HOME" "USER")) }}
    {{- fail (printf "vllm.env has %s, which the chart sets. Remove it." $variable) }}
  {{- end }}
{{- end }}
{{- $_ := set $pod "values" (mergeOverwrite (dict "resources" $resources) $vllm) }}
# A StatefulSet stops a pod before it starts the next, so a rollout needs no spare GPU.
apiVersion: apps/v1
kind: StatefulSet
metadata:
  {{- include "greenroom.metadata" (list . "vllm") | nindent 2 }}
spec:
  serviceName: {{ $name }}
  replicas: {{ int $vllm.replicas }}
  # Replicas load at once, and a pod that never got ready does not hold up its own repair.
  podManagementPolicy: Parallel
  selector:
    matchLabels:
      {{- include "greenroom.selector" (list . "vllm") | nindent 6 }}
  template:
    metadata:
      {{- include "greenroom.podMetadata" $pod | nindent 6 }}
    spec:
      {{- include "greenroom.podSpec" $pod | nindent 6 }}
      {{- with $vllm.runtimeClassName }}
      runtimeClassName: {{ quote . }}
      {{- end }}
      containers:
        - {{ include "greenroom.container" $pod | indent 10 | trim }}
            {{- include "greenroom.secretEnv" (list . $key "llm-api-key") | nindent 12 }}
            {{- include "greenroom.env" (merge $env $vllm.env) | trim | nindent 12 }}
          {{- if $plan }}
          # Replies must not run on in whitespace, and vLLM takes that switch only with two backends.
          command:
            - sh
            - -c
            - |
              case "$$*" in *backend=guidance*|*backend=xgrammar*)
                set -- "$$@" --structured-outputs-config.disable_any_whitespace=true ;;
              esac
              driver=$$(nvidia-smi --query-gpu=driver_version --format=csv,noheader | head -n 1 | cut -d . -f 1)
              if [ "$${driver:-580}" -lt 580 ] && [ "$$VLLM_ENABLE_CUDA_COMPATIBILITY" != 1 ]; then
                echo "NVIDIA's driver is $$driver, and vLLM needs 580. Upgrade it or, on data-centre GPUs, set vllm.cudaCompatibility." >&2
                exit 3
              fi
              {{ include "greenroom.trimmed" "VLLM_API_KEY" }}
              exec "$$@"
            - sh
          args:
            {{- include "greenroom.vllmCommand" (list . $plan) | nindent 12 }}
          {{- else }}
          command: [greenroom, llm, serve, --profile, cpu, --host, 0.0.0.0, --port, "8000"]
          {{- end }}
          ports:
            - {name: http, containerPort: 8000}
          {{- include "greenroom.probes" (dict "seconds" $vllm.startupSeconds "check" (dict "httpGet" (dict "path" "/health" "port" "http"))) | nindent 10 }}
---
{{ include "greenroom.service" (list . "vllm" "http" 8000) }}
  clusterIP: None
{{- range until (int $vllm.replicas) }}
---
# An agent keeps to the replica whose cache holds its persona. Unlike a pod's own DNS name, a
# Service resolves, and to the same address, while its pod waits for a GPU or is replaced.
apiVersion: v1
kind: Service
metadata:
  name: {{ $name }}-{{ . }}
  namespace: {{ quote $.Release.Namespace }}
  labels:
    {{- include "greenroom.labels" (list $ "vllm-replica") | nindent 4 }}
spec:
  selector:
    {{- include "greenroom.selector" (list $ "vllm") | nindent 4 }}
    statefulset.kubernetes.io/pod-name: {{ $name }}-{{ . }}
  ports:
    - {name: http, port: 8000, targetPort: http}
{{- end }}
{{- end }}
