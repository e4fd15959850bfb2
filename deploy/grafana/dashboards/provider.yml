apiVersion: 1
providers:
  - name: qner
    type: file
    options:
      path: /etc/grafana/provisioning/dashboards
