# An error is handled unless one of its exceptions says that it is not.
kind: rules
name: handled
rewrite:
  - isHandled() =>
    arrayAll(x -> x IS NULL OR assumeNotNull(x) != 0, exception_stacks.mechanism_handled)
  - notHandled() =>
    arrayExists(x -> x IS NOT NULL AND assumeNotNull(x) = 0, exception_stacks.mechanism_handled)
