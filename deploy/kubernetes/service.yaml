apiVersion: v1
kind: Service
metadata:
  name: qner
spec:
  selector: { app: qner }
  ports:
    - { name: http, port: 8000, targetPort: http }
