kind: entity
name: llm_proxy_cost_raw
like: outcomes
storages: [llm_proxy_cost_raw]
