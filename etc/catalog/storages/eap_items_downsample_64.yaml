kind: storage
name: eap_items_downsample_64
like: eap_items
schema: eap_items_1_downsample_64
stream_loader: null
read_replica: eap_items_downsample_64_ro
