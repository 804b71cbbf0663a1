kind: dataset
name: events
entities: [events]
