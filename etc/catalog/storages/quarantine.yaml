kind: storage
name: quarantine
schema: quarantine
private: true
