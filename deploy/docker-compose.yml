# Replicas behind nginx (port 8000), with Prometheus (9090) and Grafana (3000), all on 127.0.0.1.
name: qner

x-confined: &confined
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  restart: unless-stopped
  logging:
    driver: local # It rotates its files, and the default driver does not.

services:
  qner:
    <<: *confined
    build: ..
    deploy:
      replicas: 2
    environment: [QNER_MODEL, QNER_TOKEN, QNER_WORKERS]
    volumes: ["../models:/models:ro"]
    stop_grace_period: 35s

  proxy:
    <<: *confined
    image: nginx:1.28.0-alpine
    user: "101:101"
    entrypoint: [nginx, -p, /tmp, -e, stderr, -c, /etc/qner/nginx.conf]
    ports: ["127.0.0.1:8000:8080"]
    volumes: ["./nginx:/etc/qner:ro"]
    tmpfs: ["/tmp:mode=1777,size=512m"]
    stop_grace_period: 35s
    depends_on:
      qner:
        condition: service_healthy

  prometheus:
    <<: *confined
    image: prom/prometheus:v3.5.0
    # Prometheus takes a token from a file, and not from its environment.
    entrypoint:
      - sh
      - -c
      - >-
        printf %s "$$QNER_TOKEN" > /tmp/token &&
        exec prometheus --config.file=/etc/prometheus/prometheus.yml --storage.tsdb.path=/prometheus
    environment: [QNER_TOKEN]
    ports: ["127.0.0.1:9090:9090"]
    volumes: ["./prometheus:/etc/prometheus:ro", "metrics:/prometheus"]
    tmpfs: ["/tmp:mode=1777"]

  grafana:
    <<: *confined
    image: grafana/grafana:12.1.0
    ports: ["127.0.0.1:3000:3000"]
    volumes:
      - ./grafana/grafana.ini:/etc/grafana/grafana.ini:ro
      - ./grafana/dashboards:/etc/grafana/provisioning/dashboards:ro
      - ./grafana/datasources:/etc/grafana/provisioning/datasources:ro
    tmpfs: ["/tmp:mode=1777", "/var/lib/grafana:mode=1777"]

volumes:
  metrics:
