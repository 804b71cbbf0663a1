/* Settings that suit some servers and harm others. */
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

static int try_reading(struct ch_node *node, struct ch_attempt *attempt, struct error *err)
{
	/* If it cannot be learned, the statement itself will say what is wrong, if anything. */
	if (node->zone == ZONE_UNKNOWN && !node->engine && learn_zone(node, attempt, err) < 0) {
		if (!err->code)
			return -1;
		error_clear(err);
	}
	attempt->more_parameters = node->zone == ZONE_SESSION ? "&session_timezone=UTC" : "";
	return ch_node_try(node, attempt, err);
}

/*
 * Since 26.2, ClickHouse ignores insert_deduplicate=0 unless a newer setting says to heed it, and
 * would drop an insert that equals an earlier one.  Older servers refuse that setting, and are
 * asked again without it.
 */
static int try_writing(struct ch_node *node, struct ch_attempt *attempt, struct error *err)
{
	bool asks = !attempt->request->token && strcasestr(attempt->request->sql, "INSERT") &&
		    node->old_until <= monotonic_ms();

	attempt->more_parameters = asks ? "&deduplicate_insert=backward_compatible_choice" : "";
	if (ch_node_try(node, attempt, err) == 0)
		return 0;
	if (!asks || err->code != CH_UNKNOWN_SETTING || !strstr(err->message, "deduplicate_insert"))
		return -1;
	node->old_until = monotonic_ms() + STAYS_OLD_MS;
	error_clear(err);
	return try_writing(node, attempt, err);
}

int ch_node_adapt(struct ch_node *node, struct ch_attempt *attempt, struct error *err)
{
	return (attempt->role == CH_READER ? try_reading : try_writing)(node, attempt, err);
}
