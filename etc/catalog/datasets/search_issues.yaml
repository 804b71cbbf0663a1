kind: dataset
name: search_issues
entities: [search_issues]
