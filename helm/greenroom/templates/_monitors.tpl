{{/* The components that Prometheus scrapes, as a JSON list. The small model has no metrics. */}}
{{- define "greenroom.scraped" -}}
{{- $scraped := list }}
{{- if .Values.serviceMonitor.enabled }}
  {{- $scraped = list "server" }}
  {{- if and .Values.serviceMonitor.vllm (not .Values.vllm.existing.urls) (include "greenroom.plan" .) }}
    {{- $scraped = append $scraped "vllm" }}
  {{- end }}
{{- end }}
{{- toJson $scraped }}
{{- end }}
