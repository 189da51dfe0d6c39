{{/* Short enough that a StatefulSet's revision label, the longest name made of it, fits in 63. */}}
{{- define "greenroom.name" -}}
{{- $name := .Release.Name | replace "." "-" }}
{{- if not (and (contains "greenroom" $name) (regexMatch "^[a-z]" $name)) }}
  {{- $name = print "greenroom-" $name }}
{{- end }}
{{- if gt (len $name) 40 }}
  {{- $name = print (trunc 33 $name | trimSuffix "-") "-" (sha256sum $name | trunc 6) }}
{{- end }}
{{- $name }}
{{- end }}

{{/* Takes (list $ COMPONENT). With "" for the component, it selects all pods of the release. */}}
{{- define "greenroom.selector" -}}
app.kubernetes.io/name: greenroom
app.kubernetes.io/instance: {{ (first .).Release.Name | quote }}
{{- with last . }}
app.kubernetes.io/component: {{ . }}
{{- end }}
{{- end }}

{{/* Takes (list $ COMPONENT). Not for pods, or each new chart would make vLLM load again. */}}
{{- define "greenroom.labels" -}}
{{- $root := first . -}}
{{ include "greenroom.selector" . }}
app.kubernetes.io/version: {{ $root.Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ $root.Release.Service }}
helm.sh/chart: {{ print $root.Chart.Name "-" $root.Chart.Version | replace "+" "_" }}
{{- end }}

{{/* Takes (list $ COMPONENT). The server has the bare name. */}}
{{- define "greenroom.metadata" -}}
name: {{ include "greenroom.name" (first .) }}{{ if ne (last .) "server" }}-{{ last . }}{{ end }}
namespace: {{ (first .).Release.Namespace | quote }}
labels:
  {{- include "greenroom.labels" . | nindent 2 }}
{{- end }}

{{/* Takes (list $ SERVICE). With the namespace, since an existing Ray's workers are sent URLs. */}}
{{- define "greenroom.host" -}}
{{ include "greenroom.name" (first .) }}-{{ last . }}.{{ (first .).Release.Namespace }}.svc
{{- end }}

{{/* Takes (list $ KEY), a key of `images`. */}}
{{- define "greenroom.image" -}}
{{- $values := (first .).Values }}
{{- $image := get $values.images (last .) }}
{{- with $values.registry }}{{ trimSuffix "/" . }}/{{ end }}
{{- $image.repository }}:{{ $image.tag }}{{ with $image.digest }}@{{ . }}{{ end }}
{{- end }}
