# Workers for every stage. The scaler sets their number.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: tds-worker
spec:
  selector:
    matchLabels: {app: tds-worker}
  template:
    metadata:
      labels: {app: tds-worker}
      annotations: {prometheus.io/scrape: "true", prometheus.io/port: "9108"}
    spec:
      terminationGracePeriodSeconds: 15
      securityContext: {runAsNonRoot: true, runAsUser: 10001}
      containers:
        - name: worker
          image: tds
          command: [tds, worker, all, --metrics-host, 0.0.0.0, --metrics-port, "9108"]
          env:
            - name: TDS_REDIS_URL
              valueFrom:
                secretKeyRef: {name: tds, key: redis-url}
            - {name: TDS_LOG_FORMAT, value: json}
          ports:
            - {name: metrics, containerPort: 9108}
          readinessProbe:
            httpGet: {path: /metrics, port: metrics}
          resources:
            requests: {cpu: "1", memory: 3Gi}
          securityContext: {allowPrivilegeEscalation: false, readOnlyRootFilesystem: true}
