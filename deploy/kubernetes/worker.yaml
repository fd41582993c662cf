apiVersion: apps/v1
kind: Deployment
metadata:
  name: lacuna-worker
spec:
  replicas: 2
  selector:
    matchLabels: &labels
      app.kubernetes.io/name: lacuna
      app.kubernetes.io/component: worker
  template:
    metadata:
      labels: *labels
    spec:
      containers:
        - name: lacuna
          image: lacuna
          env:
            - {name: LACUNA_SERVE, value: worker}
