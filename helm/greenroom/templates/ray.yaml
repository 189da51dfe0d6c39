{{- if not .Values.ray.existing.address }}
{{- range $role, $port := dict "head" 6380 "worker" 6381 }}
{{- $component := print "ray-" $role }}
{{- $values := get $.Values.ray $role }}
{{- $pod := dict "root" $ "component" $component "image" "greenroom" "values" $values "shm" "2Gi" "trusts" true }}
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "greenroom.metadata" (list $ $component) | nindent 2 }}
spec:
  {{- if eq $role "head" }}
  # Two heads behind one Service would be two clusters.
  replicas: 1
  strategy: {type: Recreate}
  {{- else }}
  replicas: {{ int $values.replicas }}
  {{- end }}
  selector:
    matchLabels:
      {{- include "greenroom.selector" (list $ $component) | nindent 6 }}
  template:
    metadata:
      {{- include "greenroom.podMetadata" $pod | nindent 6 }}
    spec:
      {{- include "greenroom.podSpec" $pod | nindent 6 }}
      containers:
        - {{ include "greenroom.container" $pod | indent 10 | trim }}
            - name: POD_IP
              valueFrom:
                fieldRef: {fieldPath: status.podIP}
            {{- include "greenroom.secretEnv" (list $ "GREENROOM_RAY_TOKEN" "ray-token") | nindent 12 }}
            {{- if eq $role "worker" }}
            - {name: GREENROOM_RAY_ADDRESS, value: {{ include "greenroom.rayAddress" $ | quote }}}
            {{- end }}
            - {name: GREENROOM_ALLOW_HOSTS, value: {{ include "greenroom.allowedHosts" $ | quote }}}
            {{- with pick $.Values.server.settings "GREENROOM_ALLOW_PUBLIC" }}
            {{- include "greenroom.env" . | trim | nindent 12 }}
            {{- end }}
          command: [
            greenroom, ray, {{ $role }}, --port, "{{ $port }}", --node-address, $(POD_IP)
            {{- with $values.cpus }}, --cpus, "{{ int . }}"{{ end }}
          ]
          ports:
            - {name: ray, containerPort: {{ $port }}}
          {{- include "greenroom.probes" (dict "seconds" 600 "check" (dict "tcpSocket" (dict "port" "ray"))) | nindent 10 }}
---
{{- end }}
{{ include "greenroom.service" (list . "ray-head" "ray" 6380) }}
{{- end }}
