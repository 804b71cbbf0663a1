kind: storage
name: transactions
storage: {set_key: transactions}
schema: transactions
stream_loader: transactions
