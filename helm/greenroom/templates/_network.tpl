{{/* Takes (list $ COMPONENTS), and gives their pods as a list of one NetworkPolicy peer. */}}
{{- define "greenroom.peers" -}}
{{- list (dict "podSelector" (include "greenroom.anyOf" . | fromYaml)) | toJson }}
{{- end }}

{{/* Takes (list KEY EXISTING). A rule with no peers would allow every address. */}}
{{- define "greenroom.existingPeers" -}}
{{- if not (last .).peers }}
  {{- fail (printf "The NetworkPolicies allow no way to the existing service. Say where it is in %s.existing.peers, such as [{ipBlock: {cidr: 10.0.0.5/32}}]." (first .)) }}
{{- end }}
{{- toJson (last .).peers }}
{{- end }}

{{/* Takes (list EXISTING URLS), and gives the ports of a NetworkPolicy rule. */}}
{{- define "greenroom.existingPorts" -}}
{{- $numbers := (first .).ports }}
{{- if not $numbers }}
  {{- range last . }}
    {{- $url := urlParse . }}
    {{- $usual := get (dict "http" 80 "https" 443 "redis" 6379 "rediss" 6379) $url.scheme }}
    {{- $numbers = append $numbers (regexFind ":[0-9]+$" $url.host | trimPrefix ":" | default $usual | int) }}
  {{- end }}
{{- end }}
{{- $ports := list }}
{{- range uniq $numbers }}
  {{- $ports = append $ports (dict "protocol" "TCP" "port" (int .)) }}
{{- end }}
{{- toJson $ports }}
{{- end }}
