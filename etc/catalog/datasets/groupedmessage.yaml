kind: dataset
name: groupedmessage
entities: [groupedmessage]
