# The present state of each issue.
kind: entity
name: group_attributes
storages: [group_attributes]
hide: [group_first_release_id]
required: [project_id]
rewrite: [basic]
