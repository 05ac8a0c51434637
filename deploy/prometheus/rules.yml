# Example alerting rules. They assume that serve and every worker are scraped as the job "replenish".
# Each process reports the whole ledger, hence max by (source).
groups:
  - name: replenish
    rules:
      - alert: ReplenishDown
        expr: absent(up{job="replenish"} == 1)
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: No replenish process answers, so nothing is being read or decided.

      - alert: ReplenishSourceSilent
        expr: max by (source) (replenish_source_silent) == 1
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "Source {{ $labels.source }} is silent. replenish status says why, and what to do."

      - alert: ReplenishSourceInTrouble
        expr: max by (source, input) (replenish_source_trouble_seconds) > 30 * 60
        labels: {severity: warning}
        annotations:
          summary: "The {{ $labels.input }} of source {{ $labels.source }} has been in trouble for {{ $value | humanizeDuration }}."

      # This also catches a source that answers, but is in doubt. 26 hours suits a daily export.
      - alert: ReplenishNoGoodRead
        expr: time() - (max by (source) (replenish_source_last_good_read_timestamp_seconds) > 0) > 26 * 3600
        labels: {severity: warning}
        annotations:
          summary: "Source {{ $labels.source }} has had no good read for {{ $value | humanizeDuration }}."

      - alert: ReplenishOldHolds
        expr: max by (source) (replenish_oldest_hold_age_seconds) > 4 * 3600
        labels: {severity: warning}
        annotations:
          summary: "An item of source {{ $labels.source }} has been held for {{ $value | humanizeDuration }}, and may need ordering."

      - alert: ReplenishAlertsUndelivered
        expr: max(replenish_undelivered_alert_seconds) > 15 * 60
        labels: {severity: warning}
        annotations:
          summary: The chat webhook is not taking replenish's own alerts.
