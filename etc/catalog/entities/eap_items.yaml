# Spans, logs and other trace items.
kind: entity
name: eap_items
storages: [eap_items]
required_time_column: timestamp
validate_data_model: do_nothing
