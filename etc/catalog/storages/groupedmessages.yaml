kind: storage
name: groupedmessages
storage: {set_key: events}
schema: groupedmessage
stream_loader: groupedmessages
where: record_deleted = 0
final: true
