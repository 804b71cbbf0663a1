kind: stream
name: llm_proxy_cost_raw
default_topic: snuba-llm-proxy-cost
strict: true
