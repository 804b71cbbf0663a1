# A cast hides a column from its indexes, and inside IN it makes ClickHouse 26.7 fail.
kind: rules
name: uncast
rewrite:
  - in(cast($string, 'Nullable(String)'), $list) => in($string, $list)
  - notIn(cast($string, 'Nullable(String)'), $list) => notIn($string, $list)
  - cast($string, 'Nullable(String)') = $text => $string = $text
