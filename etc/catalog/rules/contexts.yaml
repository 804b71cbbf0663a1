# Contexts as errors and transactions store them.  A flag may be 1 or True.
kind: rules
name: contexts
rewrite:
  - promoted
  - contexts[trace.span_id] => span_id
  - contexts[device.simulator] | contexts[device.online] | contexts[device.charging] =>
    if($it IN tuple('1', 'True'), 'True', 'False')
