kind: dataset
name: querylog
entities: [querylog]
