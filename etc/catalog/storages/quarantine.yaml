kind: storage
name: quarantine
schema: quarantine
