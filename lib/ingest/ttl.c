#include "ingest/ttl.h"

#include "base/number.h"
#include "batch/vector.h"

/* Take the next name, number or sign.  Parentheses and quotes do not matter here. */
static struct str take_token(const char **sql)
{
	struct str token = { *sql + strspn(*sql, " \t\n()`") };

	token.len = strcspn(token.p, " \t\n()`+");
	token.len += !token.len && *token.p;
	*sql = token.p + token.len;
	return token;
}

/* Months and years count at their longest, so that no row is reported too soon. */
static int64_t unit_seconds(struct str name)
{
	static const struct {
		const char *name;
		int seconds;
	} units[] = {
		{ "second", 1 },
		{ "minute", 60 },
		{ "hour", 3600 },
		{ "day", SECONDS_A_DAY },
		{ "week", 7 * SECONDS_A_DAY },
		{ "month", 31 * SECONDS_A_DAY },
		{ "year", 366 * SECONDS_A_DAY },
	};

	name.len -= str_ends(name, "s") || str_ends(name, "S");
	for (size_t i = 0; i < ARRAY_SIZE(units); i++)
		if (str_is_nocase(name, units[i].name))
			return units[i].seconds;
	return 0;
}

static const struct type *find_column(const struct column *const *columns, size_t ncolumns,
				      struct str name, size_t *index)
{
	for (*index = 0; *index < ncolumns; ++*index)
		if (str_is(name, columns[*index]->name))
			return type_base(columns[*index]->type);
	return NULL;
}

struct ttl ttl_parse(const char *sql, const struct column *const *columns, size_t ncolumns)
{
	struct ttl ttl = { 0 }, none = { 0 };
	struct str time, interval, count, rest;
	const struct type *type;
	uint64_t number;

	if (!sql)
		return none;
	time = take_token(&sql);
	if (str_is(time, "toDateTime"))
		time = take_token(&sql);
	if (!str_is(take_token(&sql), "+"))
		return none;
	interval = take_token(&sql);
	count = take_token(&sql);
	if (str_starts(interval, "toInterval"))
		ttl.seconds = unit_seconds(str_after(interval, strlen("toInterval")));
	else if (str_is_nocase(interval, "interval"))
		ttl.seconds = unit_seconds(take_token(&sql));
	rest = take_token(&sql);
	type = find_column(columns, ncolumns, time, &ttl.time_column);
	if (!type || (rest.len && (!str_is_nocase(rest, "delete") || take_token(&sql).len)) ||
	    (type->kind != TYPE_DATETIME && type->kind != TYPE_DATETIME64 &&
	     type->kind != TYPE_DATE))
		return none;
	if (parse_u64(count, &number) && number <= UINT32_MAX) {
		ttl.seconds *= (int64_t)number;
		return ttl;
	}
	type = find_column(columns, ncolumns, count, &ttl.count_column);
	ttl.has_count = true;
	return type && type->kind == TYPE_UINT && type->size <= sizeof(uint32_t) ? ttl : none;
}

/* Whether a date or a time, in whole seconds, is no later than this. */
static bool is_by(const struct vector *v, size_t row, int64_t second)
{
	if (v->kind == TYPE_DATETIME)
		return (int64_t)vector_word(v, row) <= second;
	if (v->kind == TYPE_DATE)
		return vector_days(v, row) * SECONDS_A_DAY <= second;
	return vector_signed(v, row) <
	       (__int128)(second + 1) * (int64_t)word_powers_of_ten[v->type->precision];
}

size_t ttl_count(const struct ttl *ttl, const struct block *block, size_t first, int64_t now)
{
	const struct vector *times = &block->vectors[ttl->time_column];
	const struct vector *counts = &block->vectors[ttl->count_column];
	size_t past = 0;

	for (size_t row = first; ttl->seconds && row < block->rows; row++) {
		int64_t count = ttl->has_count ? (int64_t)vector_word(counts, row) : 1;

		past += is_by(times, row, now - count * ttl->seconds) &&
			!vector_is_null(times, row) &&
			!(ttl->has_count && vector_is_null(counts, row));
	}
	return past;
}
