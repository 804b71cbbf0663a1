kind: stream
name: llm_proxy_cost_raw
processor: LlmProxyCostProcessor
default_topic: snuba-llm-proxy-cost
