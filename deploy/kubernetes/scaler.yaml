# Needs KEDA, and a Prometheus that scrapes the monitor. One worker for every four batches that
# wait or are being done, and none when there are none.
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata:
  name: tds-worker
spec:
  scaleTargetRef: {name: tds-worker}
  minReplicaCount: 0
  maxReplicaCount: 50
  pollingInterval: 15
  cooldownPeriod: 120
  triggers:
    - type: prometheus
      metadata:
        serverAddress: http://prometheus.monitoring.svc:9090
        query: sum(max by (stage) (tds_queued_batches)) + sum(max by (stage) (tds_busy_workers))
        threshold: "4"
