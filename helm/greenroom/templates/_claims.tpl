{{/* Both take (list $ NAME VALUES), the values being existingClaim, storageClass and size. */}}

{{- define "greenroom.claimName" -}}
{{ (last .).existingClaim | default (print (include "greenroom.name" (first .)) "-" (index . 1)) }}
{{- end }}

{{- define "greenroom.claim" -}}
{{- $volume := last . }}
{{- if not $volume.existingClaim -}}
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  {{- include "greenroom.metadata" (initial .) | nindent 2 }}
  annotations:
    helm.sh/resource-policy: keep
    argocd.argoproj.io/sync-options: Delete=false,Prune=false
spec:
  accessModes: [{{ $volume.accessMode | default "ReadWriteOnce" }}]
  {{- with $volume.storageClass }}
  storageClassName: {{ quote . }}
  {{- end }}
  resources:
    requests: {storage: {{ $volume.size }}}
{{- end }}
{{- end }}
