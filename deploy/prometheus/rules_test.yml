# promtool test rules rules_test.yml
rule_files: [rules.yml]
evaluation_interval: 1m
tests:
  - name: a bad day, seen by two processes
    interval: 1m
    input_series:
      - {series: 'up{job="replenish", instance="a"}', values: 1x1700}
      - {series: 'up{job="replenish", instance="b"}', values: 0x1700}
      - {series: 'replenish_source_silent{source="erp", instance="a"}', values: 0x14 1x1700}
      - {series: 'replenish_source_silent{source="erp", instance="b"}', values: 0x14 1x1700}
      - {series: 'replenish_source_silent{source="new", instance="a"}', values: 0x1700}
      - {series: 'replenish_source_trouble_seconds{source="erp", input="stock"}', values: 0+60x1700}
      - {series: 'replenish_source_last_good_read_timestamp_seconds{source="erp"}', values: 60x1700}
      - {series: 'replenish_source_last_good_read_timestamp_seconds{source="new"}', values: 0x1700}
      - {series: 'replenish_oldest_hold_age_seconds{source="erp"}', values: 0+60x1700}
      - {series: replenish_undelivered_alert_seconds, values: 0+60x1700}
    alert_rule_test:
      - {eval_time: 10m, alertname: ReplenishDown}
      - {eval_time: 10m, alertname: ReplenishSourceSilent}
      - {eval_time: 10m, alertname: ReplenishSourceInTrouble}
      - {eval_time: 10m, alertname: ReplenishNoGoodRead}
      - {eval_time: 10m, alertname: ReplenishOldHolds}
      - {eval_time: 10m, alertname: ReplenishAlertsUndelivered}
      - eval_time: 25m
        alertname: ReplenishSourceSilent
        exp_alerts:
          - exp_labels: {severity: critical, source: erp}
            exp_annotations: {summary: "Source erp is silent. replenish status says why, and what to do."}
      - eval_time: 40m
        alertname: ReplenishSourceInTrouble
        exp_alerts:
          - exp_labels: {severity: warning, source: erp, input: stock}
            exp_annotations: {summary: The stock of source erp has been in trouble for 40m 0s.}
      - eval_time: 27h1m
        alertname: ReplenishNoGoodRead
        exp_alerts:
          - exp_labels: {severity: warning, source: erp}
            exp_annotations: {summary: Source erp has had no good read for 1d 3h 0m 0s.}
      - eval_time: 5h
        alertname: ReplenishOldHolds
        exp_alerts:
          - exp_labels: {severity: warning, source: erp}
            exp_annotations: {summary: "An item of source erp has been held for 5h 0m 0s, and may need ordering."}
      - eval_time: 20m
        alertname: ReplenishAlertsUndelivered
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations: {summary: The chat webhook is not taking replenish's own alerts.}

  - name: no process is up
    interval: 1m
    input_series:
      - {series: 'up{job="replenish"}', values: 1 0x20}
    alert_rule_test:
      - eval_time: 10m
        alertname: ReplenishDown
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations: {summary: "No replenish process answers, so nothing is being read or decided."}
