{{- $volume := list . "data" .Values.server.persistence }}
{{- $data := dict "path" "/data" "claim" (include "greenroom.claimName" $volume) }}
{{- $pod := dict "root" . "component" "server" "image" "greenroom" "values" .Values.server "data" $data "shm" "2Gi" "trusts" true }}
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "greenroom.metadata" (list . "server") | nindent 2 }}
spec:
  # One process writes GREENROOM_HOME. The work scales out on Ray.
  replicas: 1
  strategy: {type: Recreate}
  # It is not ready before the embedder is, which may wait for the model server's node.
  progressDeadlineSeconds: {{ add .Values.vllm.startupSeconds 600 }}
  selector:
    matchLabels:
      {{- include "greenroom.selector" (list . "server") | nindent 6 }}
  template:
    metadata:
      {{- include "greenroom.podMetadata" $pod | nindent 6 }}
    spec:
      {{- include "greenroom.podSpec" $pod | nindent 6 }}
      terminationGracePeriodSeconds: 60
      containers:
        - {{ include "greenroom.container" $pod | indent 10 | trim }}
            {{- include "greenroom.secretEnv" (list . "GREENROOM_API_KEY" "api-key") | nindent 12 }}
            {{- include "greenroom.env" (dict "GREENROOM_UPLOAD_MB" .Values.server.uploadMB) | trim | nindent 12 }}
            {{- include "greenroom.clientEnv" . | nindent 12 }}
          {{- if .Values.server.maintenance }}
          command: [sleep, infinity]
          {{- else }}
          command: [greenroom, serve, --host, 0.0.0.0, --port, "8700"]
          {{- include "greenroom.probes" (dict "seconds" 600 "check" (dict "httpGet" (dict "path" "/healthz" "port" "http")) "ready" (dict "httpGet" (dict "path" "/readyz" "port" "http"))) | nindent 10 }}
          {{- end }}
          ports:
            - {name: http, containerPort: 8700}
---
{{ include "greenroom.service" (list . "server" "http" 8700) }}
---
{{ include "greenroom.claim" $volume }}
