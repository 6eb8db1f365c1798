# Runs in its own pod, so that it never waits behind a long experiment.
apiVersion: batch/v1
kind: CronJob
metadata:
  name: inquest-canary
spec:
  schedule: "*/15 * * * *"
  timeZone: Etc/UTC
  concurrencyPolicy: Forbid
  startingDeadlineSeconds: 300
  failedJobsHistoryLimit: 5
  jobTemplate:
    spec:
      activeDeadlineSeconds: 840
      backoffLimit: 2
      podFailurePolicy:
        rules:
          - { action: Ignore, onPodConditions: [{ type: DisruptionTarget, status: "True" }] }
          # A finding (1) or no verdict (3) is an answer, which a retry could hide.
          - { action: FailJob, onExitCodes: { operator: In, values: [1, 3] } }
      template:
        metadata:
          labels: { app.kubernetes.io/component: canary }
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
            - name: canary
              image: my-agent
              args: [run, fixed.suite.ts]
              envFrom:
                - secretRef: { name: inquest-store }
                - secretRef: { name: inquest-agent, optional: true }
              resources:
                requests: { cpu: 250m, memory: 256Mi }
                limits: { memory: 1Gi }
              securityContext:
                allowPrivilegeEscalation: false
                readOnlyRootFilesystem: true
                capabilities: { drop: [ALL] }
              volumeMounts:
                - { name: tmp, mountPath: /tmp }
          volumes:
            - { name: tmp, emptyDir: { sizeLimit: 1Gi } }
