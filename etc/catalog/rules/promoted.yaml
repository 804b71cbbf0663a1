# Tags and contexts that have a column of their own in every table of events.
kind: rules
name: promoted
rewrite:
  - tags[environment] => environment
  - tags[sentry:release] => release
  - tags[sentry:dist] => dist
  - tags[sentry:user] => user
  - contexts[trace.trace_id] => trace_id
