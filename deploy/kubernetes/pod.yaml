# What the API's and the workers' pods have in common.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: every-deployment
spec:
  template:
    metadata:
      annotations:
        prometheus.io/scrape: "true"
        prometheus.io/port: "8080"
    spec:
      automountServiceAccountToken: false
      # A Service named lacuna would otherwise add LACUNA_* variables of its own.
      enableServiceLinks: false
      # The preStop pause, then up to 25 s of draining.
      terminationGracePeriodSeconds: 35
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: lacuna
          env:
            # Named here so that a pod without it does not start, rather than start on a SQLite file of its own.
            - name: DATABASE_URL
              valueFrom:
                secretKeyRef: {name: lacuna, key: DATABASE_URL}
          envFrom:
            - configMapRef:
                name: lacuna
            - secretRef:
                name: lacuna
          ports:
            - name: http
              containerPort: 8080
          # Generous, because a starting pod may be migrating the database.
          startupProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 2
            failureThreshold: 150
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            timeoutSeconds: 5
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            periodSeconds: 5
            timeoutSeconds: 5
          resources:
            requests: {cpu: 250m, memory: 256Mi}
            limits: {memory: 2Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          volumeMounts:
            - {name: tmp, mountPath: /tmp}
      volumes:
        - name: tmp
          emptyDir: {}
