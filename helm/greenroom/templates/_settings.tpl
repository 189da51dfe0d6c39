{{/* Takes a dict, and gives entries of `env`. Empty values are left out. */}}
{{- define "greenroom.env" -}}
{{- range $name, $value := . }}
{{- /* toString would write a large number as 1e+06. */}}
{{- with ternary $value (toJson $value) (kindIs "string" $value) }}
- {name: {{ $name }}, value: {{ quote . }}}
{{- end }}
{{- end }}
{{- end }}

{{/*
Takes (list $ VARIABLE KEY), and gives an entry of `env`. A service of the operator's may need no
key, and would refuse a generated one. A Ray without its token is refused elsewhere.
*/}}
{{- define "greenroom.secretEnv" -}}
{{- $values := (first .).Values }}
{{- $key := last . }}
{{- $theirs := get (dict "llm-api-key" $values.vllm.existing.urls "graph-password" $values.falkordb.existing.url) $key }}
{{- $given := hasKey $values.secrets.from $key }}
{{- if or $given $values.secrets.existing (not $theirs) -}}
- name: {{ index . 1 }}
  valueFrom:
    secretKeyRef:
      {{- include "greenroom.secretRef" (list (first .) $key) | nindent 6 }}
      {{- if and $theirs (not $given) }}
      optional: true
      {{- end }}
{{- end }}
{{- end }}

{{/* Takes (list $ KEY), and gives where that key is kept. */}}
{{- define "greenroom.secretRef" -}}
{{- $secrets := (first .).Values.secrets }}
{{- $usual := dict "name" ($secrets.existing | default (include "greenroom.name" (first .))) "key" (last .) }}
{{- get $secrets.from (last .) | default dict | mergeOverwrite $usual | toYaml }}
{{- end }}

{{/* A line of shell. A Secret made from a file ends in a newline, which Greenroom strips too. */}}
{{- define "greenroom.trimmed" -}}
{{ . }}=$$(printf %s "$${{ . }}" | sed 's/^[[:space:]]*//; s/[[:space:]]*$$//')
{{- end }}

{{/* A cluster's Services may have addresses that count as public, as on GKE or with IPv6. */}}
{{- define "greenroom.allowedHosts" -}}
{{- $hosts := list (printf "%s.%s.svc" (include "greenroom.name" .) .Release.Namespace) }}
{{- $services := list "embed" "falkordb" "ray-head" }}
{{- range until (int .Values.vllm.replicas) }}
  {{- $services = append $services (print "vllm-" .) }}
{{- end }}
{{- range $services }}
  {{- $hosts = append $hosts (include "greenroom.host" (list $ .)) }}
{{- end }}
{{- append $hosts (get .Values.server.settings "GREENROOM_ALLOW_HOSTS") | compact | join "," }}
{{- end }}

{{- define "greenroom.llmUrls" -}}
{{- $urls := .Values.vllm.existing.urls }}
{{- if not $urls }}
  {{- range until (int .Values.vllm.replicas) }}
    {{- $urls = append $urls (printf "http://%s:8000/v1" (include "greenroom.host" (list $ (print "vllm-" .)))) }}
  {{- end }}
{{- end }}
{{- join "," $urls }}
{{- end }}

{{- define "greenroom.rayAddress" -}}
{{ .Values.ray.existing.address | default (print (include "greenroom.host" (list . "ray-head")) ":6380") }}
{{- end }}

{{/* The entries of `env` that the server, its studies and the smoke test have in common. */}}
{{- define "greenroom.clientEnv" -}}
{{- $values := .Values }}
{{- $embedder := printf "http://%s:8100/v1" (include "greenroom.host" (list . "embed")) }}
{{- $graph := printf "redis://%s:6379" (include "greenroom.host" (list . "falkordb")) }}
{{- if and $values.ray.existing.address (not $values.secrets.existing) (not (hasKey $values.secrets.from "ray-token")) }}
  {{- fail "An existing Ray has a token of its own. Name its Secret in secrets.from.ray-token, such as {name: my-ray, key: auth_token}." }}
{{- end }}
{{- include "greenroom.env" (merge (dict
  "GREENROOM_HOME" "/data"
  "GREENROOM_OFFLINE" "1"
  "GREENROOM_ALLOW_HOSTS" (include "greenroom.allowedHosts" .)
  "GREENROOM_LLM_URL" (include "greenroom.llmUrls" .)
  "GREENROOM_LLM_MODEL" $values.vllm.existing.model
  "GREENROOM_EMBED_URL" $embedder
  "GREENROOM_EMBED_MODEL" $values.embed.model
  "GREENROOM_RERANK_URL" $embedder
  "GREENROOM_RERANK_MODEL" $values.embed.rerankModel
  "GREENROOM_GRAPH_URL" ($values.falkordb.existing.url | default $graph)
  "GREENROOM_RAY_ADDRESS" (include "greenroom.rayAddress" .)
) $values.server.settings) | trim }}
{{- range $name, $key := dict
  "GREENROOM_LLM_API_KEY" "llm-api-key"
  "GREENROOM_EMBED_API_KEY" "embed-api-key"
  "GREENROOM_RERANK_API_KEY" "embed-api-key"
  "GREENROOM_GRAPH_PASSWORD" "graph-password"
  "GREENROOM_RAY_TOKEN" "ray-token"
}}
{{- with include "greenroom.secretEnv" (list $ $name $key) }}
{{ . }}
{{- end }}
{{- end }}
{{- end }}
