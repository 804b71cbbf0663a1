# For self-hosted Sentry: put this beside its docker-compose.yml.  See snuba-moving(7).
# Each service that is named here runs our image, under its old command line.  To move one at a
# time, or to move one back, comment its line out.

x-snuba-c: &snuba-c
  image: snuba-c
  pull_policy: never
  stop_grace_period: 60s

# The probes of the original file need Python.
x-snuba-c-daemon: &snuba-c-daemon
  <<: *snuba-c
  healthcheck:
    test: [CMD, rm, /tmp/health.txt]

x-snuba-c-api: &snuba-c-api
  <<: *snuba-c
  healthcheck:
    test: [CMD, curl, --fail, --silent, --noproxy, "*", "http://127.0.0.1:1218/health"]

services:
  # Only under the errors-only profile: feature-complete needs /rpc, which upstream alone serves.
  # snuba-api: *snuba-c-api

  snuba-errors-consumer: *snuba-c-daemon
  snuba-outcomes-consumer: *snuba-c-daemon
  snuba-outcomes-billing-consumer: *snuba-c-daemon
  snuba-group-attributes-consumer: *snuba-c-daemon
  snuba-replacer: *snuba-c-daemon
  snuba-subscription-consumer-events: *snuba-c-daemon

  # These run only under feature-complete.  The scheduler for eap_items stays upstream's.
  snuba-outcomes-accepted-consumer: *snuba-c
  snuba-transactions-consumer: *snuba-c-daemon
  snuba-replays-consumer: *snuba-c-daemon
  snuba-issue-occurrence-consumer: *snuba-c-daemon
  snuba-metrics-consumer: *snuba-c-daemon
  snuba-subscription-consumer-transactions: *snuba-c-daemon
  snuba-subscription-consumer-metrics: *snuba-c-daemon
  snuba-subscription-consumer-generic-metrics-counters: *snuba-c-daemon
  snuba-generic-metrics-counters-consumer: *snuba-c-daemon
  snuba-profiling-profiles-consumer: *snuba-c-daemon
  snuba-profiling-functions-consumer: *snuba-c-daemon
  snuba-profiling-profile-chunks-consumer: *snuba-c-daemon
  snuba-eap-items-consumer: *snuba-c-daemon
