kind: storage
name: eap_items_downsample_8
like: eap_items
schema: eap_items_1_downsample_8
stream_loader: null
read_replica: eap_items_downsample_8_ro
