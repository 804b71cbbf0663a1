# Sentry expects these columns as Nullable(String) wherever transactions may be read.
kind: rules
name: nullable-names
rewrite:
  - transaction_name | transaction_op | transaction_source | app_start_type | platform | type |
    environment | release | dist | sdk_name | http_method => cast($it, 'Nullable(String)')
