{{- if not .Values.falkordb.existing.url }}
{{- $volume := list . "falkordb" .Values.falkordb.persistence }}
{{- $data := dict "path" "/var/lib/falkordb/data" "claim" (include "greenroom.claimName" $volume) }}
{{- $pod := dict "root" . "component" "falkordb" "image" "falkordb" "values" .Values.falkordb "data" $data }}
# Redis does not lock its files, and only a StatefulSet never has two pods at once. The claim is no
# volumeClaimTemplate, whose size could not be changed.
apiVersion: apps/v1
kind: StatefulSet
metadata:
  {{- include "greenroom.metadata" (list . "falkordb") | nindent 2 }}
spec:
  serviceName: {{ include "greenroom.name" . }}-falkordb
  replicas: 1
  podManagementPolicy: Parallel
  selector:
    matchLabels:
      {{- include "greenroom.selector" (list . "falkordb") | nindent 6 }}
  template:
    metadata:
      {{- include "greenroom.podMetadata" $pod | nindent 6 }}
    spec:
      {{- include "greenroom.podSpec" $pod | nindent 6 }}
      terminationGracePeriodSeconds: 120
      containers:
        - {{ include "greenroom.container" $pod | indent 10 | trim }}
            {{- include "greenroom.secretEnv" (list . "REDISCLI_AUTH" "graph-password") | nindent 12 }}
          # The image's own command has no password, loses writes in a crash, and stops any query
          # after a second.
          command:
            - sh
            - -c
            - |
              {{ include "greenroom.trimmed" "REDISCLI_AUTH" }}
              exec redis-server --requirepass "$$REDISCLI_AUTH" "$$@"
            - sh
          args: [
            --port, "6379", --dir, {{ $data.path }}, --appendonly, "yes",
            --loadmodule, /var/lib/falkordb/bin/falkordb.so, TIMEOUT, "0", CMD_INFO, "no"
          ]
          ports:
            - {name: redis, containerPort: 6379}
          {{- /* The port opens while the graphs still load. GRAPH.LIST fails until they have. */}}
          {{- $ask := print (include "greenroom.trimmed" "REDISCLI_AUTH" | replace "$$" "$") "; exec redis-cli -e GRAPH.LIST" }}
          {{- include "greenroom.probes" (dict "seconds" 600 "check" (dict "tcpSocket" (dict "port" "redis")) "ready" (dict "exec" (dict "command" (list "sh" "-c" $ask)))) | nindent 10 }}
---
{{ include "greenroom.service" (list . "falkordb" "redis" 6379) }}
---
{{ include "greenroom.claim" $volume }}
{{- end }}
