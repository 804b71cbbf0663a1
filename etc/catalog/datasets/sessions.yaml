kind: dataset
name: sessions
entities: [sessions]
