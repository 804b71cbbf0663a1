# For events that have no exceptions.
kind: rules
name: always-handled
rewrite:
  - isHandled($rest) => 1
  - notHandled($rest) => 0
