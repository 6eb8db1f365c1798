apiVersion: apps/v1
kind: Deployment
metadata:
  name: inquest-server
spec:
  replicas: 2
  strategy:
    rollingUpdate: { maxUnavailable: 0, maxSurge: 1 }
  selector:
    matchLabels: { app.kubernetes.io/component: server }
  template:
    metadata:
      labels: { app.kubernetes.io/component: server }
    spec:
      # 5 seconds of preStop, 10 for requests under way, and the rest for sealing.
      terminationGracePeriodSeconds: 45
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: { app.kubernetes.io/component: server }
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 1000
        runAsGroup: 1000
        seccompProfile: { type: RuntimeDefault }
      containers:
        - name: server
          image: inquest
          args: [serve, --host, 0.0.0.0, --port, "4318", --tokens, /etc/inquest/tokens.txt]
          envFrom:
            - secretRef: { name: inquest-store }
          ports:
            - { name: http, containerPort: 4318 }
          startupProbe: { tcpSocket: { port: http }, periodSeconds: 2, failureThreshold: 60 }
          readinessProbe: { httpGet: { path: /healthz, port: http }, periodSeconds: 5, timeoutSeconds: 5 }
          # Not /healthz, which fails while the database is down. A restart would not mend that.
          livenessProbe: { httpGet: { path: /openapi.json, port: http }, periodSeconds: 20, timeoutSeconds: 10 }
          lifecycle:
            # Requests still come until every node has heard that the pod is going.
            preStop: { exec: { command: [sleep, "5"] } }
          resources:
            requests: { cpu: 250m, memory: 256Mi }
            limits: { memory: 1Gi }
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
          volumeMounts:
            - { name: tmp, mountPath: /tmp }
            # No subPath, which would keep a revoked token alive.
            - { name: tokens, mountPath: /etc/inquest, readOnly: true }
      volumes:
        - { name: tmp, emptyDir: { sizeLimit: 1Gi } }
        - { name: tokens, secret: { secretName: inquest-tokens } }
---
apiVersion: v1
kind: Service
metadata:
  name: inquest
spec:
  selector: { app.kubernetes.io/component: server }
  ports:
    - { name: http, port: 4318, targetPort: http }
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: inquest-server
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: { app.kubernetes.io/component: server }
