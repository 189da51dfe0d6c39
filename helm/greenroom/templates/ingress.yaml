{{- $ingress := .Values.ingress }}
{{- if $ingress.enabled }}
{{- $host := required "An Ingress needs ingress.host." $ingress.host }}
{{- if and .Values.networkPolicy.enabled (not .Values.networkPolicy.clients) }}
  {{- fail "The ingress controller would be turned away. Select its pods in networkPolicy.clients." }}
{{- end }}
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  {{- include "greenroom.metadata" (list . "server") | nindent 2 }}
  {{- with $ingress.annotations }}
  annotations:
    {{- toYaml . | nindent 4 }}
  {{- end }}
spec:
  {{- with $ingress.className }}
  ingressClassName: {{ quote . }}
  {{- end }}
  tls:
    - hosts: [{{ quote $host }}]
      secretName: {{ required "Drafts and the key must not travel in the clear. Name the certificate's Secret in ingress.tlsSecret." $ingress.tlsSecret | quote }}
  rules:
    - host: {{ quote $host }}
      http:
        paths:
          - path: /
            pathType: Prefix
            backend:
              service:
                name: {{ include "greenroom.name" . }}
                port: {name: http}
{{- end }}
