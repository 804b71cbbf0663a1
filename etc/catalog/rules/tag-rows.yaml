# One row for each tag.
kind: rules
name: tag-rows
rewrite:
  - tags_key => arrayJoin(tags.key)
  - tags_value => arrayJoin(tags.value)
