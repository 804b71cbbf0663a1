# How Sentry asks whether an event has a tag.  An empty value counts.
kind: rules
name: tag-exists
rewrite:
  - ifNull(tags[$key], '') != '' => has(tags.key, $key)
  - ifNull(tags[$key], '') = '' => not(has(tags.key, $key))
