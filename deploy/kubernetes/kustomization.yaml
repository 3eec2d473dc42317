# docs/deployment.md explains these files. Name your own registry's image here.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [workers.yaml, monitor.yaml, scaler.yaml]
images:
  - {name: tds, newName: registry.example/tds, newTag: 0.5.0}
