# Needs KEDA, and a Prometheus that scrapes the monitor. One worker for every four batches that
# wait or are being done, and none when there are none. If your image has a plug-in or your pods
# a GPU, add that to `needs`.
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
        query: sum(max by (needs) (tds_pending_batches{needs=~"nothing"}))
        # No figure, as when the monitor is down, is then an error and not a 0.
        ignoreNullValues: "false"
        threshold: "4"
