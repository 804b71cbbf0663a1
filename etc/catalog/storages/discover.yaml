kind: storage
name: discover
storage: {set_key: discover}
schema: discover
