# Functions whose ClickHouse form can yield what clients do not expect.
kind: rules
name: basic
rewrite:
  - uniq($rest) => ifNull($it, 0)
  - log($rest) => ifNotFinite($it, 0)
  - emptyIfNull($x) => ifNull($x, '')
  - top($rest1)($rest2) => topK($rest1)($rest2)
