apiVersion: apps/v1
kind: Deployment
metadata:
  name: lacuna-api
spec:
  replicas: 2
  selector:
    matchLabels: &labels
      app.kubernetes.io/name: lacuna
      app.kubernetes.io/component: api
  template:
    metadata:
      labels: *labels
    spec:
      containers:
        - name: lacuna
          image: lacuna
          env:
            - {name: LACUNA_SERVE, value: api}
          lifecycle:
            # Keeps answering until the Service has stopped sending.
            preStop:
              sleep: {seconds: 5}
---
apiVersion: v1
kind: Service
metadata:
  name: lacuna
spec:
  selector:
    app.kubernetes.io/name: lacuna
    app.kubernetes.io/component: api
  ports:
    - {name: http, port: 80, targetPort: http}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: lacuna-api
spec:
  maxUnavailable: 1
  selector:
    matchLabels:
      app.kubernetes.io/name: lacuna
      app.kubernetes.io/component: api
