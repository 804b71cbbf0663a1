kind: storage
name: group_attributes
storage: {set_key: group_attributes}
schema: group_attributes
stream_loader: group_attributes
where: deleted = 0
final: true
