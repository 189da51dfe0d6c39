{{- if not .Values.secrets.existing }}
{{- $kept := (lookup "v1" "Secret" .Release.Namespace (include "greenroom.name" .)).data | default dict }}
apiVersion: v1
kind: Secret
metadata:
  {{- include "greenroom.metadata" (list . "server") | nindent 2 }}
  annotations:
    helm.sh/resource-policy: keep
# `helm template` cannot look up the keys in use, and makes new ones. Applying those must fail, or
# running pods would disagree with restarted ones. Give secrets.existing to deploy that way.
immutable: true
data:
  {{- /* All five, used or not, since none can be added later. */}}
  {{- range list "api-key" "llm-api-key" "embed-api-key" "graph-password" "ray-token" }}
  {{ . }}: {{ get $kept . | default (randAlphaNum 48 | b64enc) | quote }}
  {{- end }}
{{- end }}
