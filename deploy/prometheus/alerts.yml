groups:
  - name: qner-serving
    rules:
      - alert: QnerDown
        expr: absent(up{job="qner"} == 1)
        for: 1m
        labels: { severity: critical }
        annotations:
          summary: No replica can be scraped. Read their logs, and check Prometheus's token.

      - alert: QnerHasNoSpare
        expr: sum(up{job="qner"}) == 1
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: Only one replica is up. Start another.

      - alert: QnerFailsRequests
        expr: >-
          sum(rate(qner_requests_total{route=~"/tag|/tag/batch|/evaluate", status=~"5.."}[5m]))
          / sum(rate(qner_requests_total{route=~"/tag|/tag/batch|/evaluate"}[5m])) > 0.01
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: Over 1% of requests get a 5xx. The replicas' logs have the cause.

      - alert: QnerIsSlow
        expr: >-
          histogram_quantile(0.99, sum by (le) (rate(qner_request_seconds_bucket{route="/tag"}[5m])))
          > 0.1
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: The 99th percentile of /tag is over 100 ms. Add replicas, or serve a faster model.

      - alert: QnerIsBusy
        expr: >-
          sum by (route) (rate(qner_requests_total{status="429"}[5m]))
          / sum by (route) (rate(qner_requests_total[5m])) > 0.05
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: Over 5% of requests to {{ $labels.route }} are told to come back. Add replicas.

  - name: qner-tagging
    rules:
      - alert: QnerCannotReload
        expr: max by (kind) (qner_reload_failing) == 1
        for: 1m
        labels: { severity: warning }
        annotations:
          summary: Workers keep the old {{ $labels.kind }}, as the new will not load. Mend it or roll back.

      - alert: QnerVersionsDiffer
        expr: count by (name) (group by (name, version) (qner_model_info)) > 1
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: Workers serve different versions of {{ $labels.name }}. Give them the same models folder.

      # What is usual depends on the traffic, so these two compare it with the day before.
      - alert: QnerFindsLess
        expr: >-
          sum(increase(qner_questions_without_entities_total[30m]))
          / (sum(increase(qner_questions_total[30m])) > 500)
          - sum(increase(qner_questions_without_entities_total[1d] offset 30m))
          / sum(increase(qner_questions_total[1d] offset 30m)) > 0.2
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: Many more questions than usual have no entity. Look for a new model or a new caller.

      - alert: QnerIsLessSure
        expr: >-
          sum(increase(qner_entity_score_sum[1d] offset 30m))
          / sum(increase(qner_entity_score_count[1d] offset 30m))
          - sum(increase(qner_entity_score_sum[30m]))
          / (sum(increase(qner_entity_score_count[30m])) > 500) > 0.05
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: Scores are lower than usual. Label some recent questions, and evaluate the model.
