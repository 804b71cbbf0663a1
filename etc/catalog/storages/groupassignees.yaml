kind: storage
name: groupassignees
storage: {set_key: events}
schema: groupassignee
stream_loader: groupassignees
final: true
