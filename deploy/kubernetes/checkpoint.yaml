# Replaces the last checkpoint only if the store continues it. No other pod has the key or the volume.
apiVersion: batch/v1
kind: CronJob
metadata:
  name: inquest-checkpoint
spec:
  schedule: "5 * * * *"
  timeZone: Etc/UTC
  concurrencyPolicy: Forbid
  startingDeadlineSeconds: 1800
  failedJobsHistoryLimit: 5
  jobTemplate:
    spec:
      activeDeadlineSeconds: 3300
      backoffLimit: 2
      podFailurePolicy:
        rules:
          - { action: Ignore, onPodConditions: [{ type: DisruptionTarget, status: "True" }] }
          # A finding (1) or no verdict (3) is an answer, which a retry could hide.
          - { action: FailJob, onExitCodes: { operator: In, values: [1, 3] } }
      template:
        metadata:
          labels: { app.kubernetes.io/component: checkpoint }
        spec:
          restartPolicy: Never
          automountServiceAccountToken: false
          enableServiceLinks: false
          securityContext:
            runAsNonRoot: true
            runAsUser: 1000
            runAsGroup: 1000
            fsGroup: 1000
            seccompProfile: { type: RuntimeDefault }
          containers:
            - name: checkpoint
              image: inquest
              args: [checkpoint, --out, /checkpoints/checkpoint]
              envFrom:
                - secretRef: { name: inquest-store }
              env:
                # Not a mounted file, which fsGroup would open to the group.
                - name: INQUEST_SIGNING_KEY
                  valueFrom:
                    secretKeyRef: { name: inquest-signing-key, key: signing-key.pem }
              resources:
                requests: { cpu: 250m, memory: 256Mi }
                limits: { memory: 1Gi }
              securityContext:
                allowPrivilegeEscalation: false
                readOnlyRootFilesystem: true
                capabilities: { drop: [ALL] }
              volumeMounts:
                - { name: tmp, mountPath: /tmp }
                - { name: checkpoints, mountPath: /checkpoints }
          volumes:
            - { name: tmp, emptyDir: { sizeLimit: 1Gi } }
            - { name: checkpoints, persistentVolumeClaim: { claimName: inquest-checkpoints } }
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: inquest-checkpoints
spec:
  accessModes: [ReadWriteOnce]
  resources:
    requests: { storage: 1Gi }
