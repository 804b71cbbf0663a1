kind: stream
name: transactions
processor: TransactionsMessageProcessor
default_topic: transactions
consumer_group: transactions_group
commit_log_topic: snuba-transactions-commit-log
