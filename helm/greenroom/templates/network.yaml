{{- $policy := .Values.networkPolicy }}
{{- if $policy.enabled }}
{{- $name := include "greenroom.name" . }}
{{- $vllm := .Values.vllm.existing }}
{{- $falkordb := .Values.falkordb.existing }}
{{- $scraped := include "greenroom.scraped" . | fromJsonArray }}
{{- if and $scraped (not $policy.prometheus) }}
  {{- fail "Prometheus would be turned away. Select its pods in networkPolicy.prometheus." }}
{{- end }}

{{- /* A study joins Ray as a node of its own, so the pods that run one are nodes too. */}}
{{- $studies := list "server" "smoke" }}
{{- $nodes := concat $studies (list "ray-head" "ray-worker") }}
{{- $nodePeers := include "greenroom.peers" (list . $nodes) | fromJsonArray }}
{{- if .Values.ray.existing.address }}
  {{- $nodePeers = concat $nodePeers (include "greenroom.existingPeers" (list "ray" .Values.ray.existing) | fromJsonArray) }}
{{- end }}

{{- /* For each component that listens: its port, and who may call it. */}}
{{- $callers := dict "embed" (dict "port" 8100 "peers" (include "greenroom.peers" (list . $studies) | fromJsonArray)) }}
{{- $_ := set $callers "server" (dict "port" 8700 "peers" $policy.clients) }}
{{- if not $vllm.urls }}
  {{- $_ := set $callers "vllm" (dict "port" 8000 "peers" $nodePeers) }}
{{- end }}
{{- if not $falkordb.url }}
  {{- $_ := set $callers "falkordb" (dict "port" 6379 "peers" $nodePeers) }}
{{- end }}
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: {{ $name }}-deny
  namespace: {{ quote .Release.Namespace }}
  labels:
    {{- include "greenroom.labels" (list . "") | nindent 4 }}
spec:
  podSelector:
    matchLabels:
      {{- include "greenroom.selector" (list . "") | nindent 6 }}
  policyTypes: [Ingress, Egress]
{{- range $component, $called := $callers }}
{{- with concat $called.peers (ternary $policy.prometheus list (has $component $scraped)) }}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  {{- include "greenroom.metadata" (list $ $component) | nindent 2 }}
spec:
  podSelector:
    matchLabels:
      {{- include "greenroom.selector" (list $ $component) | nindent 6 }}
  policyTypes: [Ingress]
  ingress:
    - ports: [{protocol: TCP, port: {{ $called.port }}}]
      from:
        {{- toYaml . | nindent 8 }}
{{- end }}
{{- end }}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  {{- include "greenroom.metadata" (list . "studies") | nindent 2 }}
spec:
  podSelector:
    {{- include "greenroom.anyOf" (list . $studies) | nindent 4 }}
  policyTypes: [Egress]
  egress:
    - ports: [{protocol: TCP, port: 8100}]
      to: {{ include "greenroom.peers" (list . (list "embed")) }}
---
# These are the only pods that open connections. Between them Ray picks its ports at random.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  {{- include "greenroom.metadata" (list . "ray") | nindent 2 }}
spec:
  podSelector:
    {{- include "greenroom.anyOf" (list . $nodes) | nindent 4 }}
  policyTypes: [Ingress, Egress]
  ingress:
    - ports: [{protocol: TCP}]
      from: {{ toJson $nodePeers }}
  egress:
    - ports: [{protocol: TCP}]
      to: {{ toJson $nodePeers }}
    - ports: [{protocol: UDP, port: {{ int $policy.dns.port }}}, {protocol: TCP, port: {{ int $policy.dns.port }}}]
      to: {{ toJson $policy.dns.peers }}
    - ports: [{protocol: UDP, port: 5353}, {protocol: TCP, port: 5353}]
      to:
        - namespaceSelector:
            matchLabels: {kubernetes.io/metadata.name: openshift-dns}
    {{- if $vllm.urls }}
    - ports: {{ include "greenroom.existingPorts" (list $vllm $vllm.urls) }}
      to: {{ include "greenroom.existingPeers" (list "vllm" $vllm) }}
    {{- else }}
    - ports: [{protocol: TCP, port: 8000}]
      to: {{ include "greenroom.peers" (list . (list "vllm")) }}
    {{- end }}
    {{- if $falkordb.url }}
    - ports: {{ include "greenroom.existingPorts" (list $falkordb (list $falkordb.url)) }}
      to: {{ include "greenroom.existingPeers" (list "falkordb" $falkordb) }}
    {{- else }}
    - ports: [{protocol: TCP, port: 6379}]
      to: {{ include "greenroom.peers" (list . (list "falkordb")) }}
    {{- end }}
{{- end }}
