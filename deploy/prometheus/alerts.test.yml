# promtool test rules alerts.test.yml
# Samples are a minute apart. A check with no exp_alerts expects silence.
rule_files: [alerts.yml]

tests:
  - name: one replica stops, and then the other vanishes
    interval: 1m
    input_series:
      - { series: 'up{job="qner", instance="a"}', values: 1x5 0x20 }
      - { series: 'up{job="qner", instance="b"}', values: 1x10 stale }
    alert_rule_test:
      - { alertname: QnerDown, eval_time: 10m }
      - alertname: QnerDown
        eval_time: 13m
        exp_alerts:
          - exp_labels: { severity: critical }
            exp_annotations:
              summary: No replica can be scraped. Read their logs, and check Prometheus's token.

  - name: one of two replicas stops
    interval: 1m
    input_series:
      - { series: 'up{job="qner", instance="a"}', values: 1x10 0x20 }
      - { series: 'up{job="qner", instance="b"}', values: 1x30 }
    alert_rule_test:
      - { alertname: QnerHasNoSpare, eval_time: 14m }
      - alertname: QnerHasNoSpare
        eval_time: 17m
        exp_alerts:
          - exp_labels: { severity: warning }
            exp_annotations:
              summary: Only one replica is up. Start another.

  - name: clients' mistakes are no failure, and probes hide none
    interval: 1m
    input_series:
      - { series: 'qner_requests_total{route="/tag", status="200"}', values: 0+100x40 }
      - { series: 'qner_requests_total{route="/tag", status="422"}', values: 0+50x40 }
      - { series: 'qner_requests_total{route="/tag", status="500"}', values: 0x20 0+5x20 }
      - { series: 'qner_requests_total{route="/readyz", status="200"}', values: 0+1000x40 }
    alert_rule_test:
      - { alertname: QnerFailsRequests, eval_time: 20m }
      - alertname: QnerFailsRequests
        eval_time: 35m
        exp_alerts:
          - exp_labels: { severity: critical }
            exp_annotations:
              summary: Over 1% of requests get a 5xx. The replicas' logs have the cause.

  - name: evaluations may be slow, and tagging may not
    interval: 1m
    input_series:
      - { series: 'qner_request_seconds_bucket{route="/tag", le="0.1"}', values: 0+100x20 2090+90x20 }
      - { series: 'qner_request_seconds_bucket{route="/tag", le="0.25"}', values: 0+100x41 }
      - { series: 'qner_request_seconds_bucket{route="/tag", le="+Inf"}', values: 0+100x41 }
      - { series: 'qner_request_seconds_bucket{route="/evaluate", le="0.1"}', values: 0x41 }
      - { series: 'qner_request_seconds_bucket{route="/evaluate", le="0.25"}', values: 0+50x41 }
      - { series: 'qner_request_seconds_bucket{route="/evaluate", le="+Inf"}', values: 0+50x41 }
    alert_rule_test:
      - { alertname: QnerIsSlow, eval_time: 20m }
      - alertname: QnerIsSlow
        eval_time: 38m
        exp_alerts:
          - exp_labels: { severity: warning }
            exp_annotations:
              summary: The 99th percentile of /tag is over 100 ms. Add replicas, or serve a faster model.

  - name: evaluations begin to be refused
    interval: 1m
    input_series:
      - { series: 'qner_requests_total{route="/tag", status="200"}', values: 0+1000x40 }
      - { series: 'qner_requests_total{route="/evaluate", status="200"}', values: 0+10x40 }
      - { series: 'qner_requests_total{route="/evaluate", status="429"}', values: 0x20 0+5x20 }
    alert_rule_test:
      - { alertname: QnerIsBusy, eval_time: 20m }
      - alertname: QnerIsBusy
        eval_time: 38m
        exp_alerts:
          - exp_labels: { severity: warning, route: /evaluate }
            exp_annotations:
              summary: Over 5% of requests to /evaluate are told to come back. Add replicas.

  - name: a damaged model is promoted, and later rolled back
    interval: 1m
    input_series:
      - { series: 'qner_reload_failing{kind="model"}', values: 0x5 1x5 0x5 }
      - { series: 'qner_reload_failing{kind="names"}', values: 0x17 }
    alert_rule_test:
      - { alertname: QnerCannotReload, eval_time: 5m }
      - { alertname: QnerCannotReload, eval_time: 14m }
      - alertname: QnerCannotReload
        eval_time: 9m
        exp_alerts:
          - exp_labels: { severity: warning, kind: model }
            exp_annotations:
              summary: Workers keep the old model, as the new will not load. Mend it or roll back.

  - name: one replica misses a promotion
    interval: 1m
    input_series:
      - { series: 'qner_model_info{instance="a", name="default", version="1"}', values: 1x40 }
      - { series: 'qner_model_info{instance="b", name="default", version="1"}', values: 1x15 stale }
      - { series: 'qner_model_info{instance="b", name="default", version="2"}', values: _x16 1x24 }
      - { series: 'qner_model_info{instance="b", name="fast", version="3"}', values: 1x40 }
    alert_rule_test:
      - { alertname: QnerVersionsDiffer, eval_time: 20m }
      - alertname: QnerVersionsDiffer
        eval_time: 30m
        exp_alerts:
          - exp_labels: { severity: warning, name: default }
            exp_annotations:
              summary: Workers serve different versions of default. Give them the same models folder.

  - name: questions with no entity go from 40% to 90%
    interval: 1m
    input_series:
      - { series: 'qner_questions_total', values: 0+100x180 }
      - { series: 'qner_questions_without_entities_total', values: 0+40x120 4890+90x59 }
    alert_rule_test:
      - { alertname: QnerFindsLess, eval_time: 2h }
      - alertname: QnerFindsLess
        eval_time: 160m
        exp_alerts:
          - exp_labels: { severity: warning }
            exp_annotations:
              summary: Many more questions than usual have no entity. Look for a new model or a new caller.

  - name: the same change in a trickle of questions
    interval: 1m
    input_series:
      - { series: 'qner_questions_total', values: 0+10x180 }
      - { series: 'qner_questions_without_entities_total', values: 0+4x120 489+9x59 }
    alert_rule_test:
      - { alertname: QnerFindsLess, eval_time: 160m }

  - name: the mean score goes from 0.95 to 0.8
    interval: 1m
    input_series:
      - { series: 'qner_entity_score_count{label="PER"}', values: 0+100x180 }
      - { series: 'qner_entity_score_sum{label="PER"}', values: 0+95x120 11480+80x59 }
    alert_rule_test:
      - { alertname: QnerIsLessSure, eval_time: 2h }
      - alertname: QnerIsLessSure
        eval_time: 160m
        exp_alerts:
          - exp_labels: { severity: warning }
            exp_annotations:
              summary: Scores are lower than usual. Label some recent questions, and evaluate the model.
