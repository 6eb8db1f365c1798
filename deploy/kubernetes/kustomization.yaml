# docs/deploy.md lists the Secrets that these refer to.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: inquest
resources:
  - namespace.yaml
  - migrate.yaml
  - server.yaml
  - worker.yaml
  - canary.yaml
  - fidelity.yaml
  - checkpoint.yaml
images:
  - { name: inquest, newName: registry.example.com/inquest, newTag: 0.1.0 }
  - { name: my-agent, newName: registry.example.com/my-agent, newTag: 0.1.0 }
labels:
  - pairs: { app.kubernetes.io/name: inquest }
    includeSelectors: true
