# promtool test rules alerts.test.yml
rule_files: [alerts.yml]

tests:
  - name: a long queue is stalled only if nothing moves
    interval: 1m
    input_series:
      - {series: 'tds_oldest_batch_age_seconds{stage="scorer"}', values: "0+60x10"}
      - {series: 'tds_sentences_total{stage="scorer"}', values: "50+0x10"}
      - {series: 'tds_oldest_batch_age_seconds{stage="converter"}', values: "0+60x10"}
      - {series: 'tds_sentences_total{stage="converter"}', values: "50+50x10"}
    alert_rule_test:
      - {eval_time: 4m, alertname: TdsQueueStalled}
      - eval_time: 8m
        alertname: TdsQueueStalled
        exp_alerts:
          - exp_labels: {severity: critical, stage: scorer}
            exp_annotations:
              summary: Batches wait for the scorer, which has finished none in 5 minutes.

  - name: a stage needs workers only while a run is unfinished
    interval: 1m
    input_series:
      - {series: 'tds_workers{stage="evaluator"}', values: "0+0x10"}
      - {series: 'tds_workers{stage="scorer"}', values: "2+0x10"}
      - {series: 'tds_runs{state="running"}', values: "0 0 0 0 1 1 1 1"}
      - {series: 'tds_runs{state="open"}', values: "0 0 0 0 0 1 1 1"}
      - {series: 'tds_runs{state="done"}', values: "3+0x10"}
    alert_rule_test:
      - {eval_time: 3m, alertname: TdsStageHasNoWorkers}
      - eval_time: 6m
        alertname: TdsStageHasNoWorkers
        exp_alerts:
          - exp_labels: {severity: critical, stage: evaluator}
            exp_annotations:
              summary: A run is unfinished and there is no evaluator worker.

  - name: a new failure alerts for ten minutes
    interval: 1m
    input_series:
      - {series: 'tds_failures_total{stage="scorer"}', values: "4 4 4 5+0x20"}
    alert_rule_test:
      - {eval_time: 2m, alertname: TdsFailures}
      - eval_time: 4m
        alertname: TdsFailures
        exp_alerts:
          - exp_labels: {severity: warning, stage: scorer}
            exp_annotations:
              summary: A sentence or a run failed in the scorer; see tds status.
      - {eval_time: 16m, alertname: TdsFailures}

  - name: Redis is down
    interval: 1m
    input_series:
      - {series: tds_redis_up, values: "1 1 0 0 0"}
    alert_rule_test:
      - {eval_time: 1m, alertname: TdsClusterUnseen}
      - eval_time: 4m
        alertname: TdsClusterUnseen
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: Redis or the monitor is down.
