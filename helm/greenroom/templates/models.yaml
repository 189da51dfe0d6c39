{{- $models := .Values.models }}
{{- if and (eq $models.accessMode "ReadOnlyMany") (or $models.loader (not $models.existingClaim)) }}
  {{- fail "Nothing can be copied to a ReadOnlyMany volume. Give one that has the weights in models.existingClaim, and leave models.loader off." }}
{{- end }}
{{- include "greenroom.claim" (list . "models" $models) }}
{{- if $models.loader }}
{{- /* Placed as the embedder is, which has to reach the volume too. */}}
{{- $pod := dict "root" . "component" "loader" "image" "greenroom" "models" "write" }}
{{- $_ := set $pod "values" (dict "resources" (dict "requests" (dict "cpu" "100m" "memory" "256Mi")) | merge (omit .Values.embed "resources")) }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "greenroom.metadata" (list . "loader") | nindent 2 }}
spec:
  replicas: 1
  selector:
    matchLabels:
      {{- include "greenroom.selector" (list . "loader") | nindent 6 }}
  template:
    metadata:
      {{- include "greenroom.podMetadata" $pod | nindent 6 }}
    spec:
      {{- include "greenroom.podSpec" $pod | nindent 6 }}
      containers:
        - {{ include "greenroom.container" $pod | indent 10 | trim }}
          command: [sleep, infinity]
{{- end }}
