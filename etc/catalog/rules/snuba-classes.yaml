# What Snuba's processors, validators and mappers mean in this catalog's own terms.
#
# A class is a list of parts, which add their keys to the document that names the class.  <name> is
# an argument, and <'name'> the same as a literal.  A part with `if` or `unless` depends on an
# argument being given, and neither false nor Snuba's default "value".
# One with `each` repeats for each item of an argument: its <key>, its <value> and, in a map of
# maps, the outer key as <group>.
kind: rules
name: snuba-classes
classes:
  # Of entities
  BasicFunctionsProcessor: [rewrite: [basic]]
  ApdexProcessor: [rewrite: [apdex]]
  FailureRateProcessor: [rewrite: [failure-rate]]
  DummyHandledFunctionsProcessor: [rewrite: [always-handled]]
  HandledFunctionsProcessor: [rewrite: [handled]]
  TimeSeriesProcessor: [time_buckets: <time_group_columns>]
  TagsTypeTransformer: []
  LowCardinalityProcessor:
    - {each: columns, rewrite: ["<value> => cast($it, 'Nullable(String)')"]}
  GranularityProcessor:
    - granularity: {stored: {10: 10, 60: 60, 3600: 3600, 86400: 86400}, default: 60}
  MappedGranularityProcessor:
    - granularity: {stored: <accepted_granularities>, default: <default_granularity>}
  GranularityValidator: [granularity: {multiple_of: <minimum>}]
  TagConditionValidator: [checks: [tags]]
  DatetimeConditionValidator: [checks: [times]]
  EntityRequiredColumnValidator:
    - required: <required_filter_columns>
    - {if: required_str_columns, required: <required_str_columns>}

  # Mappers
  ColumnToColumn: [rewrite: [<from_col_name> => <to_col_name>]]
  ColumnToLiteral: [rewrite: [<from_col_name> => <'to_literal_value'>]]
  ColumnToMilliseconds: [rewrite: [<from_col_name> => <to_col_name> / 1000]]
  ColumnToNullIf: [rewrite: ["<from_col_name> => nullIf($it, '')"]]
  ColumnToFunctionOnColumn: [rewrite: [<from_col_name> => <to_function_name>(<to_function_column>)]]
  ColumnToIPAddress:
    - rewrite:
        - <from_col_name> =>
          coalesce(IPv4NumToString(ip_address_v4), IPv6NumToString(ip_address_v6))
  ColumnToMapping:
    - if: nullable
      rewrite:
        - <from_col_name> => if(has(<to_nested_col_name>.key, <'to_nested_mapping_key'>),
          <to_nested_col_name>[<to_nested_mapping_key>], NULL)
    - unless: nullable
      rewrite: ["<from_col_name> => <to_nested_col_name>[<to_nested_mapping_key>]"]
  SubscriptableMapper:
    - if: nullable
      rewrite:
        - <from_column_name>[$key] =>
          if(has(<to_nested_col_name>.key, $key), <to_nested_col_name>[$key], NULL)
    - unless: value_subcolumn_name
      rewrite: ["<from_column_name>[$key] => <to_nested_col_name>[$key]"]
    - if: value_subcolumn_name
      rewrite:
        - <from_column_name>[$key] => arrayElement(<to_nested_col_name>.<value_subcolumn_name>,
          indexOf(arrayMap(k -> toString(k), <to_nested_col_name>.key), $key))
  FunctionNameMapper: [rewrite: [<from_name>($rest) => <to_name>($rest)]]
  AggregateFunctionMapper:
    - rewrite: ["<from_name>(<column_to_map>, $rest) => <to_name>(<aggr_col_name>, $rest)"]
  AggregateCurriedFunctionMapper:
    - rewrite:
        - <from_name>($rest1)(<column_to_map>, $rest2) => <to_name>($rest1)(<aggr_col_name>, $rest2)

  # Of storages.  Those with no part change no answer, and ClickHouse does well without them.
  UUIDColumnProcessor: [passes: [uuid: <columns>]]
  UUIDArrayColumnProcessor: [passes: [uuid: <columns>]]
  HexIntColumnProcessor: [passes: [hex: <columns>]]
  HexIntArrayColumnProcessor: [passes: [hex: <columns>]]
  MappingOptimizer: [passes: [hash-map: [<column_name>, <hash_map_name>]]]
  ArrayJoinKeyValueOptimizer: [passes: [zip: [<column_name>.key, <column_name>.value]]]
  MappingColumnPromoter: [{each: mapping_specs, passes: [rewrite: ["<group>[<key>] => <value>"]]}]
  ConsistencyEnforcerProcessor: [final: true]
  ClickhouseSettingsOverride: [api_settings: <settings>]
  ArrayHasOptimizer: []
  BloomFilterOptimizer: []
  PrewhereProcessor: []
  SliceOfMapOptimizer: []
  SubqueryFilterOptimizer: []
  TupleUnaliaser: []
  UniqInSelectAndHavingProcessor: []
