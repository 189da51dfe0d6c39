{{- $embed := .Values.embed }}
{{- $pod := dict "root" . "component" "embed" "image" "greenroom" "values" $embed "models" "read" }}
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "greenroom.metadata" (list . "embed") | nindent 2 }}
spec:
  replicas: {{ int $embed.replicas }}
  progressDeadlineSeconds: {{ add .Values.vllm.startupSeconds 600 }}
  selector:
    matchLabels:
      {{- include "greenroom.selector" (list . "embed") | nindent 6 }}
  template:
    metadata:
      {{- include "greenroom.podMetadata" $pod | nindent 6 }}
    spec:
      {{- include "greenroom.podSpec" $pod | nindent 6 }}
      containers:
        - {{ include "greenroom.container" $pod | indent 10 | trim }}
            {{- include "greenroom.secretEnv" (list . "GREENROOM_EMBED_API_KEY" "embed-api-key") | nindent 12 }}
            {{- include "greenroom.env" (dict "GREENROOM_MODELS" "/models" "GREENROOM_OFFLINE" "1" "GREENROOM_EMBED_MODEL" $embed.model "GREENROOM_RERANK_MODEL" $embed.rerankModel) | trim | nindent 12 }}
          command: [greenroom, embed, serve, --host, 0.0.0.0, --port, "8100"]
          ports:
            - {name: http, containerPort: 8100}
          {{- include "greenroom.probes" (dict "seconds" 600 "check" (dict "httpGet" (dict "path" "/health" "port" "http"))) | nindent 10 }}
---
{{ include "greenroom.service" (list . "embed" "http" 8100) }}
