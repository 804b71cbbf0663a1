/* Settings that suit some servers and harm others. */
#include <stdio.h>

#include "base/time.h"
#include "clickhouse/codes.h"
#include "clickhouse/node.h"

enum { STAYS_OLD_MS = 60000 };

/*
 * On a server that is not in UTC, session_timezone also changes what a key such as
 * toStartOfDay(timestamp) means, unless the column names its zone.  Inserts then sort their parts
 * wrongly, and FINAL misses rows.  So writers never set it, and readers only where every time in a
 * key has a zone, as in the tables that snuba-migrate makes on such a server.
 */
static const char zone_query[] =
	"SELECT count() > 0 AND NOT countIf((is_in_sorting_key OR is_in_partition_key) AND"
	" match(type, 'DateTime(64\\\\(\\\\d\\\\))?($|\\\\))')) FROM system.columns"
	" WHERE serverTimezone() NOT IN ('UTC', 'Etc/UTC') AND database = currentDatabase()";

static int learn_zone(struct ch_node *node, struct ch_attempt *attempt, struct error *err)
{
	struct ch_request request = { zone_query, "TSV", .cancelled = attempt->request->cancelled,
				      .arg = attempt->request->arg };
	struct ch_attempt look = *attempt;
	struct buf answer = BUF_INIT, parameters = BUF_INIT;
	int result;

	request.timeout_ms = attempt->request->timeout_ms;
	request.into = &answer;
	ch_add_parameter(&parameters, "database", node->access->database);
	look.request = &request;
	look.parameters = buf_cstr(&parameters);
	look.more_parameters = "";
	result = ch_node_try(node, &look, err);
	attempt->node_at_fault = look.node_at_fault;
	if (!result && !parameters.failed)
		node->zone = str_starts(buf_str(&answer), "1") ? ZONE_SESSION : ZONE_SERVER;
	buf_release(&answer);
	buf_release(&parameters);
	return result;
}

/*
 * The novelty, if any, is a setting that only newer servers have, and need.  One that refuses it is
 * asked again without it, and spared it for a while.
 */
static int try_with(struct ch_node *node, struct ch_attempt *attempt, const char *parameters,
		    const struct ch_setting *novelty, struct error *err)
{
	_Atomic int64_t *old_until = &node->old_until[attempt->role];
	char more[128];

	if (novelty && *old_until <= monotonic_ms()) {
		int result;

		snprintf(more, sizeof(more), "%s&%s=%s", parameters, novelty->name, novelty->value);
		attempt->more_parameters = more;
		result = ch_node_try(node, attempt, err);
		attempt->more_parameters = NULL;
		if (!result || err->code != CH_UNKNOWN_SETTING ||
		    !strstr(err->message, novelty->name))
			return result;
		*old_until = monotonic_ms() + STAYS_OLD_MS;
		error_clear(err);
	}
	attempt->more_parameters = parameters;
	return ch_node_try(node, attempt, err);
}

/* A join's runtime filter drops rows of one side before its totals have counted them. */
static int try_reading(struct ch_node *node, struct ch_attempt *attempt, struct error *err)
{
	static const struct ch_setting unfiltered = { "enable_join_runtime_filters", "0" };

	/* If it cannot be learned, the statement itself will say what is wrong, if anything. */
	if (node->zone == ZONE_UNKNOWN && !node->engine && learn_zone(node, attempt, err) < 0) {
		if (!err->code)
			return -1;
		error_clear(err);
	}
	return try_with(node, attempt, node->zone == ZONE_SESSION ? "&session_timezone=UTC" : "",
			attempt->request->joins_totals ? &unfiltered : NULL, err);
}

/*
 * Since 26.2, ClickHouse ignores insert_deduplicate=0 unless a newer setting says to heed it, and
 * would drop an insert that equals an earlier one.
 */
static int try_writing(struct ch_node *node, struct ch_attempt *attempt, struct error *err)
{
	static const struct ch_setting heed = { "deduplicate_insert",
						"backward_compatible_choice" };
	bool inserts = !attempt->request->token && strcasestr(attempt->request->sql, "INSERT");

	return try_with(node, attempt, "", inserts ? &heed : NULL, err);
}

int ch_node_adapt(struct ch_node *node, struct ch_attempt *attempt, struct error *err)
{
	return (attempt->role == CH_READER ? try_reading : try_writing)(node, attempt, err);
}
