# The monitor gives the metrics on which the workers are scaled. It has no login.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: tds-monitor
spec:
  selector:
    matchLabels: {app: tds-monitor}
  template:
    metadata:
      labels: {app: tds-monitor}
      annotations: {prometheus.io/scrape: "true", prometheus.io/port: "9108"}
    spec:
      terminationGracePeriodSeconds: 15
      securityContext: {runAsNonRoot: true, runAsUser: 10001}
      containers:
        - name: monitor
          image: tds
          command: [tds, monitor, --host, 0.0.0.0, --port, "9108"]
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
            requests: {cpu: 100m, memory: 200Mi}
          securityContext: {allowPrivilegeEscalation: false, readOnlyRootFilesystem: true}
---
apiVersion: v1
kind: Service
metadata:
  name: tds-monitor
spec:
  selector: {app: tds-monitor}
  ports:
    - {name: metrics, port: 9108, targetPort: metrics}
