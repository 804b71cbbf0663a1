# The ClickHouse functions that a query may call.  None reads a file, a URL, a setting or another
# table, runs a program, or sleeps.  A name with one or more of its class's suffixes is allowed too.
kind: rules
name: functions
aggregate_suffixes: If Array Map ForEach Distinct SimpleState State Merge OrDefault OrNull Resample
  ArgMin ArgMax
aggregate:
  count sum sumKahan sumWithOverflow sumCount avg avgWeighted min max any anyHeavy anyLast argMin
  argMax first_value last_value singleValueOrNull stddevPop stddevSamp stddevPopStable
  stddevSampStable varPop varSamp varPopStable varSampStable covarPop covarSamp covarPopStable
  covarSampStable corr corrStable rankCorr skewPop skewSamp kurtPop kurtSamp entropy contingency
  cramersV theilsU studentTTest welchTTest meanZTest mannWhitneyUTest kolmogorovSmirnovTest
  analysisOfVariance simpleLinearRegression stochasticLinearRegression
  stochasticLogisticRegression categoricalInformationValue boundingRatio deltaSum
  deltaSumTimestamp exponentialMovingAverage intervalLengthSum maxIntersections
  maxIntersectionsPosition uniq uniqExact uniqCombined uniqCombined64 uniqHLL12 uniqUpTo topK
  topKWeighted approx_top_k approx_top_sum histogram sparkbar largestTriangleThreeBuckets
  groupArray groupUniqArray groupArrayInsertAt groupArrayIntersect groupArrayLast
  groupArrayMovingAvg groupArrayMovingSum groupArraySample groupArraySorted groupConcat
  groupBitAnd groupBitOr groupBitXor groupBitmap groupBitmapAnd groupBitmapOr groupBitmapXor
  sumMapFiltered sumMapWithOverflow sequenceCount sequenceMatch windowFunnel retention quantile
  quantileExact quantileExactLow quantileExactHigh quantileExactWeighted quantileTiming
  quantileTimingWeighted quantileTDigest quantileTDigestWeighted quantileDeterministic
  quantileBFloat16 quantileDD quantileGK quantileInterpolatedWeighted quantiles quantilesExact
  quantilesExactLow quantilesExactHigh quantilesExactWeighted quantilesTiming
  quantilesTimingWeighted quantilesTDigest quantilesTDigestWeighted quantilesDeterministic
  quantilesBFloat16 quantilesDD quantilesGK quantilesInterpolatedWeighted median medianExact
  medianExactLow medianExactHigh medianExactWeighted medianTiming medianTimingWeighted
  medianTDigest medianTDigestWeighted medianDeterministic medianBFloat16 medianDD medianGK
  medianInterpolatedWeighted quantileExactExclusive quantileExactInclusive quantilesExactExclusive
  quantilesExactInclusive
scalar_suffixes: OrDefault OrNull OrZero CaseInsensitive UTF8
scalar:
  # Logic and comparison
  - and or xor not equals notEquals less greater lessOrEquals greaterOrEquals in notIn globalIn
    globalNotIn nullIn notNullIn if multiIf transform least greatest clamp isNull isNotNull
    isZeroOrNull isNotDistinctFrom ifNull nullIf coalesce assumeNotNull identity materialize
    indexHint ignore
  # Numbers
  - plus minus multiply divide intDiv modulo mod positiveModulo negate abs sign gcd lcm max2 min2
    round roundBankers roundDown roundToExp2 roundDuration roundAge floor ceil ceiling trunc
    truncate e pi exp exp2 exp10 intExp2 intExp10 log ln log2 log10 log1p sqrt cbrt pow power
    hypot sin cos tan asin acos atan atan2 sinh cosh tanh asinh acosh atanh degrees radians erf
    erfc lgamma tgamma sigmoid factorial widthBucket isFinite isInfinite isNaN ifNotFinite
    countDigits bar bitAnd bitOr bitXor bitNot bitCount bitShiftLeft bitShiftRight bitRotateLeft
    bitRotateRight bitTest bitTestAll bitTestAny bitHammingDistance bitmaskToArray bitmaskToList
    bitmapBuild bitmapToArray bitmapCardinality bitmapContains bitmapHasAll bitmapHasAny bitmapAnd
    bitmapOr bitmapXor bitmapAndnot greatCircleDistance geoDistance geohashEncode geohashDecode
    proportionsZTest
  # Types
  - cast accurateCast toTypeName toNullable toLowCardinality toBool toString toFixedString
    toStringCutToZero toDecimalString toUUID toIPv4 toIPv6 toFloat32 toFloat64 toInt8 toInt16
    toInt32 toInt64 toInt128 toInt256 toUInt8 toUInt16 toUInt32 toUInt64 toUInt128 toUInt256
    toDecimal32 toDecimal64 toDecimal128 toDecimal256 reinterpret reinterpretAsString
    reinterpretAsFixedString reinterpretAsUUID reinterpretAsUInt8 reinterpretAsUInt16
    reinterpretAsUInt32 reinterpretAsUInt64 reinterpretAsUInt128 reinterpretAsInt32
    reinterpretAsInt64 reinterpretAsInt128 reinterpretAsFloat64 byteSize byteSwap
    finalizeAggregation initializeAggregation
  # Dates and times
  - now now64 today yesterday toDate toDate32 toDateTime toDateTime32 toDateTime64 toTime
    toTimeZone toTimezone timezoneOf timezoneOffset makeDate makeDateTime makeDateTime64
    toUnixTimestamp toUnixTimestamp64Milli toUnixTimestamp64Micro toUnixTimestamp64Nano
    fromUnixTimestamp fromUnixTimestamp64Milli fromUnixTimestamp64Micro fromUnixTimestamp64Nano
    parseDateTime parseDateTime64 parseDateTimeBestEffort parseDateTime32BestEffort
    parseDateTime64BestEffort parseDateTimeBestEffortUS parseTimeDelta formatDateTime dateName
    monthName dateDiff date_diff timestampDiff timeDiff age dateTrunc date_trunc addDate subDate
    timeSlot timeSlots toMonday toDayOfWeek toDayOfMonth toDayOfYear toISOWeek toISOYear
    toYearWeek toYYYYMM toYYYYMMDD toYYYYMMDDhhmmss toLastDayOfMonth toLastDayOfWeek
    toStartOfInterval toStartOfFiveMinute toStartOfFiveMinutes toStartOfTenMinutes
    toStartOfFifteenMinutes toStartOfISOYear toSecond toMinute toHour toWeek toMonth toQuarter
    toYear toMillisecond toStartOfSecond toStartOfMinute toStartOfHour toStartOfDay toStartOfWeek
    toStartOfMonth toStartOfQuarter toStartOfYear toStartOfMillisecond toIntervalSecond
    toIntervalMinute toIntervalHour toIntervalDay toIntervalWeek toIntervalMonth toIntervalQuarter
    toIntervalYear toIntervalMillisecond toRelativeSecondNum toRelativeMinuteNum toRelativeHourNum
    toRelativeDayNum toRelativeWeekNum toRelativeMonthNum toRelativeQuarterNum toRelativeYearNum
    addSeconds addMinutes addHours addDays addWeeks addMonths addQuarters addYears addMilliseconds
    subtractSeconds subtractMinutes subtractHours subtractDays subtractWeeks subtractMonths
    subtractQuarters subtractYears subtractMilliseconds
  # Strings
  - empty notEmpty length lower upper lcase ucase initcap reverse concat concatWithSeparator
    concat_ws format printf repeat substring substr mid substringIndex left right leftPad rightPad
    lpad rpad trim trimBoth trimLeft trimRight ltrim rtrim firstLine appendTrailingCharIfAbsent
    ascii char isValidUTF8 toValidUTF8 startsWith endsWith like notLike ilike notILike match
    position locate instr countMatches countSubstrings hasSubsequence hasToken multiSearchAny
    multiSearchAllPositions multiSearchFirstIndex multiSearchFirstPosition multiMatchAny
    multiMatchAnyIndex multiMatchAllIndices extract extractAll extractGroups extractAllGroups
    extractAllGroupsHorizontal extractAllGroupsVertical extractKeyValuePairs regexpExtract
    regexpQuoteMeta replace replaceOne replaceAll replaceRegexpOne replaceRegexpAll translate
    overlay splitByChar splitByString splitByRegexp splitByWhitespace splitByNonAlpha alphaTokens
    tokens ngrams ngramDistance ngramSearch editDistance levenshteinDistance jaroSimilarity
    jaroWinklerSimilarity soundex normalizeQuery normalizedQueryHash formatReadableSize
    formatReadableDecimalSize formatReadableQuantity formatReadableTimeDelta parseReadableSize hex
    unhex bin unbin base64Encode base64Decode tryBase64Decode base64URLEncode base64URLDecode
    encodeURLComponent decodeURLComponent encodeXMLComponent decodeXMLComponent UUIDNumToString
    UUIDStringToNum UUIDToNum
  # Arrays, tuples and maps
  - array range has hasAll hasAny hasSubstr indexOf countEqual flatten emptyArrayToSingle
    emptyArrayString emptyArrayUInt8 emptyArrayUInt32 emptyArrayUInt64 emptyArrayInt64
    emptyArrayFloat64 emptyArrayDateTime arrayAll arrayAvg arrayCompact arrayConcat arrayCount
    arrayCumSum arrayCumSumNonNegative arrayDifference arrayDistinct arrayDotProduct arrayElement
    arrayEnumerate arrayEnumerateDense arrayEnumerateUniq arrayExists arrayFill arrayFilter
    arrayFirst arrayFirstIndex arrayFlatten arrayFold arrayIntersect arrayJaccardIndex arrayJoin
    arrayLast arrayLastIndex arrayMap arrayMax arrayMin arrayPartialReverseSort arrayPartialSort
    arrayPopBack arrayPopFront arrayProduct arrayPushBack arrayPushFront arrayReduce
    arrayReduceInRanges arrayResize arrayReverse arrayReverseFill arrayReverseSort
    arrayReverseSplit arrayRotateLeft arrayRotateRight arrayShiftLeft arrayShiftRight arraySlice
    arraySort arraySplit arrayStringConcat arraySum arrayUnion arrayUniq arrayWithConstant
    arrayZip tuple tupleElement tupleConcat tuplePlus tupleMinus dotProduct cosineDistance
    L1Distance L2Distance map mapAdd mapAll mapApply mapConcat mapContains mapContainsKey
    mapContainsKeyLike mapContainsValue mapExists mapExtractKeyLike mapFilter mapFromArrays
    mapKeys mapPopulateSeries mapReverseSort mapSort mapSubtract mapUpdate mapValues
  # JSON
  - isValidJSON toJSONString JSONHas JSONLength JSONType JSONKey JSONArrayLength JSON_EXISTS
    JSON_QUERY JSON_VALUE JSONExtract JSONExtractArrayRaw JSONExtractBool JSONExtractFloat
    JSONExtractInt JSONExtractKeys JSONExtractKeysAndValues JSONExtractKeysAndValuesRaw
    JSONExtractRaw JSONExtractString JSONExtractUInt simpleJSONHas simpleJSONExtractBool
    simpleJSONExtractFloat simpleJSONExtractInt simpleJSONExtractRaw simpleJSONExtractString
    simpleJSONExtractUInt visitParamHas visitParamExtractBool visitParamExtractFloat
    visitParamExtractInt visitParamExtractRaw visitParamExtractString visitParamExtractUInt
  # URLs, as text, and addresses
  - protocol domain domainWithoutWWW topLevelDomain firstSignificantSubdomain
    cutToFirstSignificantSubdomain netloc port path pathFull basename queryString fragment
    queryStringAndFragment extractURLParameter extractURLParameters extractURLParameterNames
    cutWWW cutQueryString cutFragment cutQueryStringAndFragment cutURLParameter URLHierarchy
    URLPathHierarchy IPv4NumToString IPv4NumToStringClassC IPv4StringToNum IPv6NumToString
    IPv6StringToNum IPv4ToIPv6 IPv4CIDRToRange IPv6CIDRToRange cutIPv6 isIPv4String isIPv6String
    isIPAddressInRange
  # Hashes
  - cityHash64 farmFingerprint64 farmHash64 sipHash64 sipHash128 xxHash32 xxHash64 xxh3
    murmurHash2_32 murmurHash2_64 murmurHash3_32 murmurHash3_64 murmurHash3_128 metroHash64
    javaHash intHash32 intHash64 halfMD5 MD5 SHA1 SHA256 SHA512 CRC32 CRC64 URLHash
    jumpConsistentHash
# These yield another value each time, so the optimizer never moves them.
volatile: rand rand32 rand64 randCanonical randUniform randNormal generateUUIDv4 arrayShuffle
