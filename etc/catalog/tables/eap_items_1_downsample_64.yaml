# One trace item in 64, weighted to stand for the rest.
version: v1
kind: table
name: eap_items_1_downsample_64
like: eap_items_1_downsample_8
let: {rate: 64}
