global:
  scrape_interval: 5s
  evaluation_interval: 15s

rule_files: [alerts.yml]

scrape_configs:
  - job_name: tds-monitor
    static_configs:
      - targets: ["monitor:9108"]

  # A service's name resolves to all its replicas. A static target would reach one a scrape.
  - job_name: tds-workers
    dns_sd_configs:
      - names: [parser, converter, scorer, evaluator]
        type: A
        port: 9108
        refresh_interval: 10s
