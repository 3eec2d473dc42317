# docs/deployment.md explains this file.
name: tds

x-tds: &tds
  build:
    context: ..
    dockerfile: deploy/Dockerfile
  init: true
  read_only: true
  tmpfs: [/tmp]
  restart: unless-stopped
  environment:
    TDS_REDIS_URL: redis://:${REDIS_PASSWORD:?set REDIS_PASSWORD, in letters and digits}@redis:6379
    TDS_LOG_FORMAT: json
  depends_on:
    redis:
      condition: service_healthy
  healthcheck:
    test: [CMD, python, -c, "import urllib.request as u; u.urlopen('http://127.0.0.1:9108/metrics')"]
    interval: 15s
    timeout: 10s
    start_period: 15s

services:
  redis:
    image: redis:7.4.2-alpine
    command:
      - redis-server
      - --appendonly
      - "yes"
      - --save
      - ""
      - --maxmemory-policy
      - noeviction
      - --requirepass
      - ${REDIS_PASSWORD:?set REDIS_PASSWORD, in letters and digits}
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD}
    ports: ["127.0.0.1:6379:6379"]
    volumes: ["redis:/data"]
    restart: unless-stopped
    healthcheck:
      test: [CMD-SHELL, "redis-cli ping | grep -q PONG"]
      interval: 5s
      timeout: 5s
      start_period: 60s

  parser:
    <<: *tds
    command: [tds, worker, parser, --metrics-host, 0.0.0.0, --metrics-port, "9108"]

  converter:
    <<: *tds
    command: [tds, worker, converter, --metrics-host, 0.0.0.0, --metrics-port, "9108"]

  scorer:
    <<: *tds
    command: [tds, worker, scorer, --metrics-host, 0.0.0.0, --metrics-port, "9108"]

  evaluator:
    <<: *tds
    command: [tds, worker, evaluator, --metrics-host, 0.0.0.0, --metrics-port, "9108"]

  monitor:
    <<: *tds
    command: [tds, monitor, --host, 0.0.0.0, --port, "9108"]
    ports: ["127.0.0.1:9108:9108"]

  prometheus:
    image: prom/prometheus:v3.1.0
    ports: ["127.0.0.1:9090:9090"]
    volumes: ["./prometheus:/etc/prometheus:ro", "prometheus:/prometheus"]
    restart: unless-stopped
    healthcheck:
      test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:9090/-/ready"]
      interval: 15s
      timeout: 5s

  grafana:
    image: grafana/grafana:11.4.0
    environment:
      GF_AUTH_ANONYMOUS_ENABLED: "true"
      GF_AUTH_ANONYMOUS_ORG_ROLE: Viewer
      GF_SECURITY_DISABLE_INITIAL_ADMIN_CREATION: "true"
      GF_ANALYTICS_REPORTING_ENABLED: "false"
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /etc/grafana/dashboards/tds.json
    ports: ["127.0.0.1:3000:3000"]
    volumes:
      - ./grafana/provisioning:/etc/grafana/provisioning:ro
      - ./grafana/dashboards:/etc/grafana/dashboards:ro
    depends_on: [prometheus]
    restart: unless-stopped
    healthcheck:
      test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:3000/api/health"]
      interval: 15s
      timeout: 5s
      start_period: 30s

volumes:
  redis:
  prometheus:
