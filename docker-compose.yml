# The service alone, on http://127.0.0.1:8000. deploy/ adds replicas, a proxy and dashboards.
services:
  qner:
    build: .
    ports: ["127.0.0.1:8000:8000"]
    environment: [QNER_MODEL, QNER_TOKEN, QNER_WORKERS]
    volumes: ["./models:/models:ro"]
    read_only: true
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    restart: unless-stopped
    stop_grace_period: 35s
