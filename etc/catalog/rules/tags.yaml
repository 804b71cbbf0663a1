# One row for each tag; and a look-up that is spelled out, as the subscript that passes know.
kind: rules
name: tags
rewrite:
  - tags_key => arrayJoin(tags.key)
  - tags_value => arrayJoin(tags.value)
  - arrayElement(tags.value, indexOf(tags.key, $text)) => tags[$text]
