/* Those of ClickHouse's error codes, as found in err->code, that get a treatment of their own. */
#ifndef CLICKHOUSE_CODES_H
#define CLICKHOUSE_CODES_H

enum ch_code {
	CH_ILLEGAL_TYPE_OF_ARGUMENT = 43,
	CH_TYPE_MISMATCH = 53,
	CH_UNKNOWN_TABLE = 60,
	CH_UNKNOWN_DATABASE = 81,
	CH_UNKNOWN_SETTING = 115,
	CH_TOO_SLOW = 160,
	CH_QUERY_ID_IN_USE = 216,
	CH_MEMORY_LIMIT_EXCEEDED = 241,
	CH_TOO_MANY_PARTS = 252, /* also how snuba-migrate pauses inserts */
	CH_REPLICA_ALREADY_EXISTS = 253,
	CH_AUTHENTICATION_FAILED = 516,
	CH_REPLICA_IS_BEHIND = 517,
};

#endif
