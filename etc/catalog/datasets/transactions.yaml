kind: dataset
name: transactions
entities: [transactions]
