{{- /* GREENROOM_HOME is the pod's own, since the server is the one writer of its volume. */}}
{{- $pod := dict "root" . "component" "smoke" "image" "greenroom" "values" .Values.server "data" (dict "path" "/data") "shm" "2Gi" "trusts" true }}
{{- /* It is deleted only before the next test, so that its log can be read. */}}
{{- $_ := set $pod "annotations" (dict "helm.sh/hook" "test" "helm.sh/hook-delete-policy" "before-hook-creation") }}
apiVersion: v1
kind: Pod
metadata:
  name: {{ include "greenroom.name" . }}-smoke
  namespace: {{ quote .Release.Namespace }}
  {{- include "greenroom.podMetadata" $pod | nindent 2 }}
spec:
  {{- include "greenroom.podSpec" $pod | nindent 2 }}
  restartPolicy: Never
  containers:
    - {{ include "greenroom.container" $pod | indent 6 | trim }}
        {{- include "greenroom.clientEnv" . | nindent 8 }}
      command: [
        greenroom, smoke, --wait, "{{ int .Values.smoke.waitSeconds }}",
        --server, "http://{{ include "greenroom.name" . }}.{{ .Release.Namespace }}.svc:8700"
      ]
