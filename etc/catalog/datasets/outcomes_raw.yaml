kind: dataset
name: outcomes_raw
entities: [outcomes_raw]
