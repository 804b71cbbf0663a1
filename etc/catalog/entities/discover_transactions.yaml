kind: entity
name: discover_transactions
like: transactions
variant_of: discover
rewrite:
  - group_id => 0
  - tags[environment] => cast($it, 'Nullable(String)')
  - transaction-fields
