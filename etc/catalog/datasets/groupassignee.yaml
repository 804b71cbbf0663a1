kind: dataset
name: groupassignee
entities: [groupassignee]
