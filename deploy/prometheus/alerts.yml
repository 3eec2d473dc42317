groups:
  - name: tds
    rules:
      - alert: TdsQueueStalled
        expr: tds_oldest_batch_age_seconds > 300 and increase(tds_sentences_total[5m]) == 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "Batches wait for the {{ $labels.stage }}, which has finished none in 5 minutes."

      - alert: TdsStageHasNoWorkers
        expr: tds_workers == 0 and on (job, instance) tds_runs{state=~"open|running"} > 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "A run is unfinished and there is no {{ $labels.stage }} worker."

      - alert: TdsFailures
        expr: increase(tds_failures_total[10m]) > 0
        labels: {severity: warning}
        annotations:
          summary: "A sentence or a run failed in the {{ $labels.stage }}; see tds status."

      - alert: TdsClusterUnseen
        expr: tds_redis_up == 0 or up{job="tds-monitor"} == 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "Redis or the monitor is down."
