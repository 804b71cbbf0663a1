# One trace item in 512, weighted to stand for the rest.
version: v1
kind: table
name: eap_items_1_downsample_512
like: eap_items_1_downsample_8
let: {rate: 512}
