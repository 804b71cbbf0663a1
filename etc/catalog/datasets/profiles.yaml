kind: dataset
name: profiles
entities: [profiles]
