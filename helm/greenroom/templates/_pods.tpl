{{/*
What all pods share. Each template here takes a dict:
  root       the chart's context
  component  such as "embed"
  image      a key of `images`
  values     the component's values: resources, nodeSelector, tolerations, affinity
  shm        the size of /dev/shm, if a container's usual 64 MB will not do
  data       {path, claim}, if it keeps data; with no claim, the data goes with the pod
  models     "read" or "write", if it mounts the weights
  trusts     true, if it may talk to an existing service and so needs `caBundle`
*/}}

{{- define "greenroom.podMetadata" -}}
labels:
  {{- $own := include "greenroom.selector" (list .root .component) | fromYaml }}
  {{- merge $own .root.Values.podLabels | toYaml | nindent 2 }}
{{- with merge (dict) (.annotations | default dict) .root.Values.podAnnotations }}
annotations:
  {{- toYaml . | nindent 2 }}
{{- end }}
{{- end }}

{{- define "greenroom.podSpec" -}}
{{- $values := .root.Values -}}
automountServiceAccountToken: false
# Or a Service named vllm would set VLLM_PORT to a URL, which stops vLLM.
enableServiceLinks: false
# Makes the pause container process 1, which reaps what Ray and vLLM leave behind.
shareProcessNamespace: true
securityContext:
  runAsNonRoot: true
  seccompProfile: {type: RuntimeDefault}
  fsGroupChangePolicy: OnRootMismatch
  {{- with $values.podUser }}
  {{- toYaml . | nindent 2 }}
  {{- end }}
{{- with $values.imagePullSecrets }}
imagePullSecrets:
  {{- toYaml . | nindent 2 }}
{{- end }}
{{- with include "greenroom.placement" . | fromYaml }}
{{ toYaml . }}
{{- end }}
volumes:
  - name: tmp
    emptyDir: {}
  {{- with .shm }}
  - name: shm
    emptyDir: {medium: Memory, sizeLimit: {{ . }}}
  {{- end }}
  {{- with .data }}
  - name: data
    {{- if .claim }}
    persistentVolumeClaim: {claimName: {{ quote .claim }}}
    {{- else }}
    emptyDir: {}
    {{- end }}
  {{- end }}
  {{- if .models }}
  - name: models
    persistentVolumeClaim:
      claimName: {{ include "greenroom.claimName" (list .root "models" $values.models) | quote }}
      {{- /* Keeps fsGroup off another's files. A new volume has to be writable to be formatted. */}}
      readOnly: {{ and (eq .models "read") (not (empty $values.models.existingClaim)) }}
  {{- end }}
  {{- with and .trusts $values.caBundle }}
  - name: ca
    {{- if .configMap }}
    configMap:
      name: {{ quote .configMap }}
    {{- else }}
    secret:
      secretName: {{ quote .secret }}
    {{- end }}
      items: [{key: {{ .key | default "ca.crt" | quote }}, path: ca.crt}]
  {{- end }}
{{- end }}

{{/*
A ReadWriteOnce volume attaches to one node, so the pods that mount the weights must share one. The
model server chooses it, since it alone needs GPUs, or else the embedder does. The others follow.
*/}}
{{- define "greenroom.placement" -}}
{{- $values := .root.Values }}
{{- $placement := pick .values "nodeSelector" "tolerations" "affinity" | deepCopy }}
{{- if and .models (eq $values.models.accessMode "ReadWriteOnce") }}
  {{- $leader := ternary "vllm" "embed" (empty $values.vllm.existing.urls) }}
  {{- $beside := list $leader }}
  {{- if eq .component $leader }}
    {{- $beside = list "vllm" "embed" "loader" }}
  {{- else }}
    {{- $taints := concat ($placement.tolerations | default list) (dig $leader "tolerations" list $values.AsMap) }}
    {{- $_ := set $placement "tolerations" (uniq $taints) }}
  {{- end }}
  {{- $key := "requiredDuringSchedulingIgnoredDuringExecution" }}
  {{- $term := dict "topologyKey" "kubernetes.io/hostname" "labelSelector" (include "greenroom.anyOf" (list .root $beside) | fromYaml) }}
  {{- $terms := append (dig "affinity" "podAffinity" $key list $placement) $term }}
  {{- $placement = mergeOverwrite $placement (dict "affinity" (dict "podAffinity" (dict $key $terms))) }}
{{- end }}
{{- toYaml $placement }}
{{- end }}

{{/* Takes (list $ COMPONENTS), and gives a label selector for their pods. */}}
{{- define "greenroom.anyOf" -}}
matchLabels:
  {{- include "greenroom.selector" (list (first .) "") | nindent 2 }}
matchExpressions:
  - {key: app.kubernetes.io/component, operator: In, values: {{ toJson (last .) }}}
{{- end }}

{{/* It ends with `env`, for the caller to go on with. */}}
{{- define "greenroom.container" -}}
{{- $trusts := and .trusts .root.Values.caBundle -}}
name: {{ .component }}
image: {{ include "greenroom.image" (list .root .image) | quote }}
imagePullPolicy: {{ .root.Values.imagePullPolicy }}
workingDir: {{ dig "data" "path" "/tmp" . }}
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities: {drop: [ALL]}
terminationMessagePolicy: FallbackToLogsOnError
{{- with .values.resources }}
resources:
  {{- toYaml . | nindent 2 }}
{{- end }}
volumeMounts:
  - {name: tmp, mountPath: /tmp}
  {{- if .shm }}
  - {name: shm, mountPath: /dev/shm}
  {{- end }}
  {{- with .data }}
  - {name: data, mountPath: {{ .path }}}
  {{- end }}
  {{- with .models }}
  - {name: models, mountPath: /models, readOnly: {{ eq . "read" }}}
  {{- end }}
  {{- if $trusts }}
  - {name: ca, mountPath: /etc/greenroom-ca, readOnly: true}
  {{- end }}
env:
  {{- /* vLLM, Triton, FlashInfer, outlines and CUDA keep caches under HOME, and torch in /tmp. */}}
  - {name: HOME, value: /tmp}
  {{- /* Or Python's getuser() fails for a uid that the image's /etc/passwd does not have. */}}
  - {name: USER, value: greenroom}
  {{- if $trusts }}
  - {name: SSL_CERT_FILE, value: /etc/greenroom-ca/ca.crt}
  {{- end }}
{{- end }}

{{/* Takes {check, seconds} and perhaps `ready`: how long a start may take, and probes' actions. */}}
{{- define "greenroom.probes" -}}
startupProbe:
  {{- toYaml .check | nindent 2 }}
  periodSeconds: 5
  timeoutSeconds: 5
  failureThreshold: {{ div (add .seconds 4) 5 }}
readinessProbe:
  {{- .ready | default .check | toYaml | nindent 2 }}
  periodSeconds: 10
  timeoutSeconds: 10
# Slow to give up, since a server under full load is better than one that starts again.
livenessProbe:
  {{- toYaml .check | nindent 2 }}
  periodSeconds: 30
  timeoutSeconds: 20
  failureThreshold: 6
{{- end }}

{{/* Takes (list $ COMPONENT PORT_NAME PORT). */}}
{{- define "greenroom.service" -}}
apiVersion: v1
kind: Service
metadata:
  {{- include "greenroom.metadata" (slice . 0 2) | nindent 2 }}
spec:
  selector:
    {{- include "greenroom.selector" (slice . 0 2) | nindent 4 }}
  ports:
    - {name: {{ index . 2 }}, port: {{ index . 3 }}, targetPort: {{ index . 2 }}}
{{- end }}
