# The share of satisfied users, counting half of those who waited up to four times the limit.
kind: rules
name: apdex
rewrite:
  - apdex($int, $int_limit) => (countIf($int <= $int_limit) +
    countIf($int > $int_limit AND $int <= $int_limit * 4) / 2) / count()
