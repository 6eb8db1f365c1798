# Your pipeline writes the two tables to the claim inquest-tables.
apiVersion: batch/v1
kind: CronJob
metadata:
  name: inquest-fidelity
spec:
  schedule: "30 2 * * *"
  timeZone: Etc/UTC
  concurrencyPolicy: Forbid
  startingDeadlineSeconds: 21600
  failedJobsHistoryLimit: 5
  jobTemplate:
    spec:
      activeDeadlineSeconds: 3600
      backoffLimit: 2
      podFailurePolicy:
        rules:
          - { action: Ignore, onPodConditions: [{ type: DisruptionTarget, status: "True" }] }
          # A finding (1) or no verdict (3) is an answer, which a retry could hide.
          - { action: FailJob, onExitCodes: { operator: In, values: [1, 3] } }
      template:
        metadata:
          labels: { app.kubernetes.io/component: fidelity }
        spec:
          restartPolicy: Never
          automountServiceAccountToken: false
          enableServiceLinks: false
          securityContext:
            runAsNonRoot: true
            runAsUser: 1000
            runAsGroup: 1000
            seccompProfile: { type: RuntimeDefault }
          containers:
            - name: fidelity
              image: inquest
              args: [fidelity, /tables/real.csv, /tables/synthetic.csv]
              envFrom:
                - secretRef: { name: inquest-store }
              resources:
                requests: { cpu: 250m, memory: 256Mi }
                limits: { memory: 2Gi }
              securityContext:
                allowPrivilegeEscalation: false
                readOnlyRootFilesystem: true
                capabilities: { drop: [ALL] }
              volumeMounts:
                - { name: tmp, mountPath: /tmp }
                - { name: tables, mountPath: /tables, readOnly: true }
          volumes:
            - { name: tmp, emptyDir: { sizeLimit: 1Gi } }
            - { name: tables, persistentVolumeClaim: { claimName: inquest-tables, readOnly: true } }
