# Needs a Secret named lacuna with DATABASE_URL and LACUNA_TOKEN: see docs/operations.md.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - api.yaml
  - worker.yaml
patches:
  - path: pod.yaml
    target:
      kind: Deployment
configMapGenerator:
  # Both halves read these, as they must agree on the model.
  - name: lacuna
    literals:
      - LACUNA_DATABASE_CONNECTIONS=10
images:
  - name: lacuna
    newName: registry.example.com/lacuna
    newTag: 0.1.0
