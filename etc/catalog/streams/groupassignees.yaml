kind: stream
name: groupassignees
processor: GroupAssigneeProcessor
header_filter: {header: table, equals: sentry_groupasignee, when_absent: skip}
default_topic: cdc
