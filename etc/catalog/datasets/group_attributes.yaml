kind: dataset
name: group_attributes
entities: [group_attributes]
