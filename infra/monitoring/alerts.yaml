# Prometheus rules. A study can begin and fail between two scrapes, so they compare totals and
# times, where increase() would see nothing.
groups:
  - name: greenroom
    rules:
      - alert: GreenroomEmptyGraph
        expr: |
          greenroom_study_empty_graph == 1
          and time() - greenroom_study_last_write_timestamp_seconds < 86400
        labels: {severity: critical}
        annotations:
          summary: The study {{ $labels.study }} stopped because its graph is empty.
          description: "`greenroom status` gives the cause, and `greenroom smoke` tests the model."

      - alert: GreenroomEmptyZepGraph
        expr: greenroom_zep_empty_graphs > 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "Graphs of the Zep API with failed episodes and no successful one: {{ $value }}."
          description: Each episode's `error` gives the cause. Retry the episodes, or delete the graph.

      - alert: GreenroomSchemaFailures
        expr: |
          (
            greenroom_study_failures_total >= 3
            and greenroom_study_failures_total > 0.02 * greenroom_study_replies_total
            or greenroom_study_failures_total >= 2
            and ignoring (state) greenroom_study_state{state="paused"}
          )
          and time() - greenroom_study_last_write_timestamp_seconds < 3600
        labels: {severity: warning}
        annotations:
          summary: "{{ $value }} questions of the study {{ $labels.study }} got no usable reply."
          description: Check with `greenroom smoke` that the model server enforces schemas.

      - alert: GreenroomRunStalled
        expr: |
          time() - greenroom_study_last_write_timestamp_seconds > 600
          and ignoring (state) (
            greenroom_study_state{state="running"}
            or greenroom_study_state{state="stopped"}
            and ignoring (state) time() - greenroom_study_last_write_timestamp_seconds < 86400
          )
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: The study {{ $labels.study }} is unfinished, and has stood still for ten minutes.
          description: >-
            If `greenroom status` says running, check the servers with `greenroom smoke`.
            If it says stopped, its process was killed: go on with `greenroom resume`.

      - alert: GreenroomKVCacheFull
        expr: rate(vllm:num_preemptions_total[5m]) > 0 # A healthy study keeps the cache full too.
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: The KV cache of {{ $labels.instance }} overflows, so requests start again.
          description: >-
            Lower GREENROOM_LLM_CONCURRENCY to the turns that `greenroom plan` gives, or add GPUs.

      - alert: GreenroomStudyUnreadable
        expr: greenroom_study_state{state="unreadable"}
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: The study {{ $labels.study }} cannot be read, so no other alert covers it.
          description: "`greenroom status` gives the cause."
