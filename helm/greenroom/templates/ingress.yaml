{{- $ingress := .Values.ingress }}
{{- if $ingress.enabled }}
{{- $host := required "An Ingress needs ingress.host." $ingress.host }}
{{- if and .Values.networkPolicy.enabled (not .Values.networkPolicy.clients) }}
  {{- fail "The ingress controller would be turned away. Select its pods in networkPolicy.clients." }}
{{- end }}
{{- /* A request of the Zep API can have 32 MB. Buffering would hold back progress, and leave drafts on the controller's disk. */}}
{{- $nginx := dict
  "nginx.ingress.kubernetes.io/proxy-body-size" (printf "%dm" (max .Values.server.uploadMB 32))
  "nginx.ingress.kubernetes.io/proxy-buffering" "off"
  "nginx.ingress.kubernetes.io/proxy-request-buffering" "off"
  "nginx.ingress.kubernetes.io/proxy-read-timeout" "600"
}}
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  {{- include "greenroom.metadata" (list . "server") | nindent 2 }}
  annotations:
    {{- mergeOverwrite $nginx $ingress.annotations | toYaml | nindent 4 }}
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
