kind: storage
name: eap_items_downsample_512
like: eap_items
schema: eap_items_1_downsample_512
stream_loader: null
read_replica: eap_items_downsample_512_ro
