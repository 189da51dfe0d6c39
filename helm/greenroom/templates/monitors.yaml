{{- range $component := include "greenroom.scraped" . | fromJsonArray }}
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  {{- $metadata := include "greenroom.metadata" (list $ $component) | fromYaml }}
  {{- merge $metadata (dict "labels" $.Values.serviceMonitor.labels) | toYaml | nindent 2 }}
spec:
  selector:
    matchLabels:
      {{- include "greenroom.selector" (list $ $component) | nindent 6 }}
  endpoints:
    - port: http
      path: /metrics
      interval: {{ $.Values.serviceMonitor.interval }}
      {{- if eq $component "server" }}
      authorization:
        credentials:
          {{- include "greenroom.secretRef" (list $ "api-key") | nindent 10 }}
      {{- end }}
{{- end }}
