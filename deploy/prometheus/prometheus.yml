global:
  scrape_interval: 15s
  evaluation_interval: 15s

rule_files: [alerts.yml]

scrape_configs:
  - job_name: qner
    authorization:
      credentials_file: /tmp/token # Empty where the service asks for none.
    dns_sd_configs:
      - { names: [qner], type: A, port: 8000, refresh_interval: 10s }
