kind: entity
name: outcomes_raw
like: outcomes
storages: [outcomes_raw]
rewrite: [basic, quantity => quantity64]
