kind: storage
name: llm_proxy_cost_raw
storage: {set_key: outcomes}
schema: llm_proxy_cost_raw
stream_loader: llm_proxy_cost_raw
