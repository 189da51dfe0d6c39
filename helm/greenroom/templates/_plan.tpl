{{/* The plan that vLLM runs, or nothing for the small model. It fails if the plan cannot start. */}}
{{- define "greenroom.plan" -}}
{{- $vllm := .Values.vllm }}
{{- $plans := .Files.Get "plans.yaml" | fromYaml }}
{{- $plan := $vllm.plan | default (get $plans.profiles $vllm.profile) }}
{{- if $plan }}
  {{- if not (has $vllm.backend $plans.backends) }}
    {{- fail (printf "vllm.backend is %q. Choose one of: %s." $vllm.backend (join ", " $plans.backends)) }}
  {{- end }}
  {{- include "greenroom.requireFit" (dict "vllm" $vllm "plan" $plan "plans" $plans) }}
  {{- toYaml $plan }}
{{- else if ne $vllm.profile "cpu" }}
  {{- fail (printf "vllm.profile is %q. Choose one of: %s, cpu." $vllm.profile (keys $plans.profiles | sortAlpha | join ", ")) }}
{{- else if or $vllm.extraArgs (not (has $vllm.backend (list "guidance" "auto"))) }}
  {{- fail "The profile cpu does not run vLLM. Remove vllm.extraArgs and vllm.backend." }}
{{- end }}
{{- end }}

{{- define "greenroom.requireFit" -}}
{{- $gpu := lower .vllm.gpu }}
{{- if and $gpu .vllm.gpuMemoryMiB }}
  {{- fail "Give vllm.gpu or vllm.gpuMemoryMiB, not both." }}
{{- else if and $gpu (not (hasKey .plans.gpus $gpu)) }}
  {{- fail (printf "vllm.gpu is %q. Choose one of: %s. For another, give vllm.gpuMemoryMiB." $gpu (keys .plans.gpus | sortAlpha | join ", ")) }}
{{- end }}
{{- /* A plan for a GPU with no name here was made for its measured memory, so there is no more to check. */}}
{{- $has := .vllm.gpuMemoryMiB | default (get .plans.gpus ($gpu | default .plan.gpu)) | int }}
{{- if and $has (lt $has (int .plan.needsMiB)) }}
  {{- $fitting := list }}
  {{- range $name, $other := .plans.profiles }}
    {{- if le (int $other.needsMiB) $has }}
      {{- $fitting = append $fitting $name }}
    {{- end }}
  {{- end }}
  {{- fail (printf "%s does not fit: split over %d, it needs %d MiB on each GPU, and yours have %d MiB. Profiles that fit such GPUs: %s. For other choices, run `greenroom plan --gpu NAME --gpus N --format helm`." .plan.model (int .plan.gpus) (int .plan.needsMiB) $has (join ", " $fitting | default "none")) }}
{{- end }}
{{- end }}

{{/* Takes (list $ PLAN). */}}
{{- define "greenroom.vllmCommand" -}}
{{- $vllm := (first .).Values.vllm }}
{{- $plan := last . }}
{{- $command := concat (list "vllm" "serve" (print "/models/" $plan.model) "--served-model-name" $plan.model "--host" "0.0.0.0" "--port" "8000" (print "--structured-outputs-config.backend=" $vllm.backend)) $plan.args }}
{{- /* vLLM lets the last of two flags win, and then the plan's arithmetic would not hold. */}}
{{- $taken := list "-tp" "--api-key" "--structured-outputs-config.disable-any-whitespace" }}
{{- range $command }}
  {{- $taken = append $taken (splitList "=" . | first) }}
{{- end }}
{{- range $vllm.extraArgs }}
  {{- $flag := splitList "=" . | first | replace "_" "-" }}
  {{- if and (hasPrefix "-" $flag) (has $flag $taken) }}
    {{- fail (printf "vllm.extraArgs repeats %s, which the chart sets. To change the plan, give vllm.plan from `greenroom plan --format helm`." $flag) }}
  {{- end }}
{{- end }}
{{- concat $command $vllm.extraArgs | toYaml }}
{{- end }}
