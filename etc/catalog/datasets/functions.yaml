kind: dataset
name: functions
entities: [functions]
