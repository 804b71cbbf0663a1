kind: storage
name: search_issues
storage: {set_key: search_issues}
schema: search_issues_v2
stream_loader: search_issues
