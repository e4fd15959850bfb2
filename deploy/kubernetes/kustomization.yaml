apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [deployment.yaml, service.yaml, scaling.yaml]
images:
  - name: qner
    newName: registry.example.com/qner # Where you pushed the image.
    newTag: 0.1.0
