kind: stream
name: groupedmessages
processor: GroupedMessageProcessor
header_filter: {header: table, equals: sentry_groupedmessage, when_absent: skip}
default_topic: cdc
