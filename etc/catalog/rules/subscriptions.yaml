# The entities on which Sentry subscribes, and whose subscriptions upstream can read.  These take
# strict SnQL, a project, and periods of a minute or more.  On other entities any query will do.
#
#   max_selected   how many expressions, those of BY included.  With it, HAVING, ORDER BY and
#                  conditions on time are refused too.
#   by             any, none, or confined: each key needs a condition that lists its values
#   organization   the subscription names one, which each run adds as a condition
#   storage        whose stream brings the rows, if not one of the entity's own
kind: rules
name: subscriptions
entities:
  events: {max_selected: 10}
  transactions: {max_selected: 1, by: none}
  discover_events: {max_selected: 1, by: none}
  discover_transactions: {max_selected: 1, by: none}
  metrics_counters: {max_selected: 3, by: confined, organization: true}
  metrics_sets: {max_selected: 3, by: confined, organization: true}
  generic_metrics_counters: {max_selected: 3, by: confined, organization: true}
  metrics_distributions: {}
  eap_items: {}
  search_issues: {}
  replays: {}
  profiles: {}
  functions: {}
  outcomes: {storage: outcomes_raw}
