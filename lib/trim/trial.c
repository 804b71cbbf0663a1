/*
 * Rows compress less well once their neighbours have gone, by a fifth and more in a small table.
 * So what a cut will leave of a partition is weighed by writing it to a temporary table.
 */
#include <inttypes.h>

#include "base/io.h"
#include "trim/survey.h"

/* More than this would take long, and is estimated well enough. */
enum { MOST_BYTES = 256 << 20 };

/* One thread makes the same parts each time, so a dry run and a real one agree. */
static bool in_session(struct trim *trim, struct ch *ch, const char *session, struct ch_rows *rows)
{
	const struct ch_setting settings[] = { { "session_id", session }, { "max_threads", "1" } };
	const struct ch_request request = { buf_cstr(&trim->sql), NULL, settings,
					    ARRAY_SIZE(settings) };
	struct error estimate_stands = ERROR_INIT; /* as it must on a full disk */

	return !trim->sql.failed &&
	       ch_run_rows(ch, &request, &trim->arena, rows, NULL, &estimate_stands) == 0;
}

static bool try_cut(struct trim *trim, const struct holding *holding, struct partition *partition,
		    const char *session)
{
	const char *table = holding->stock->name;
	struct ch_rows rows;
	bool written;

	trim_sql(trim, "CREATE TEMPORARY TABLE snuba_trial AS %s ENGINE = MergeTree", table);
	if (!in_session(trim, holding->ch, session, &rows))
		return false;
	trim_sql(trim,
		 "INSERT INTO snuba_trial SELECT * FROM %s WHERE _partition_id = '%s' AND NOT %s",
		 table, partition->id, holding_doomed(trim, holding));
	written = in_session(trim, holding->ch, session, &rows);
	trim_sql(trim,
		 "OPTIMIZE TABLE snuba_trial FINAL"); /* which adds each column's statistics */
	written = written && in_session(trim, holding->ch, session, &rows);
	trim_sql(trim, "SELECT total_bytes FROM system.tables WHERE is_temporary");
	if (written && in_session(trim, holding->ch, session, &rows) && rows.count)
		partition->staying = ch_cell_u64(&rows, 0, 0);
	trim_sql(trim, "DROP TEMPORARY TABLE snuba_trial");
	return in_session(trim, holding->ch, session, &rows) && partition->staying;
}

bool trim_try_cuts(struct trim *trim, const struct stock *stock)
{
	struct error unlikely = ERROR_INIT;
	const char *session;
	uint64_t unique;

	if (io_random(&unique, sizeof(unique), &unlikely) < 0 ||
	    !(session = arena_printf(&trim->arena, "snuba-trim-%" PRIx64, unique)))
		return false;
	ARRAY_EACH (holding, stock->holdings, stock->nholdings) {
		ARRAY_EACH (p, holding->partitions, holding->npartitions) {
			uint64_t going = p->expired + p->evicted;

			if (going && going < p->rows && !p->staying &&
			    (partition_staying(p) > MOST_BYTES ||
			     !try_cut(trim, holding, p, session)))
				return false;
		}
	}
	return true;
}
