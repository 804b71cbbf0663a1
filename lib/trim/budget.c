/*
 * Turning a budget into a time before which rows go.  ClickHouse knows only the size of whole
 * parts, so that of a span of time is estimated, by sharing a partition's bytes among its rows in
 * proportion to their uncompressed sizes.  Only partitions at the boundary are read for that.
 * The cut is then tried, and moved on until what stays fits.
 */
#include <inttypes.h>
#include <stdlib.h>

#include "base/number.h"
#include "catalog/storage.h"
#include "trim/survey.h"

/* Of the room, what a cut aims to fill, and what its trial may. */
#define AIM 0.95
#define TOLERANCE 0.98
#define PRECISION 0.005
enum { SPLITS = 256, MAX_ROUNDS = 10 };

/* Rows of one partition that would stay. */
struct piece {
	const struct holding *holding;
	const struct partition *partition;
	int64_t oldest, newest;
	double bytes;
};

struct pieces {
	struct piece *items;
	size_t count;
};

static void add_piece(struct trim *trim, struct pieces *pieces, struct piece piece)
{
	struct piece *slot = ARENA_PUSH(&trim->arena, pieces->items, pieces->count);

	if (slot)
		*slot = piece;
}

static int newest_first(const void *a, const void *b)
{
	const struct piece *x = a, *y = b;

	return (x->newest < y->newest) - (x->newest > y->newest);
}

static int split(struct trim *trim, struct piece whole, struct pieces *pieces, struct error *err)
{
	const struct stock *stock = whole.holding->stock;
	struct ch_rows rows;
	double total = 0;

	trim_sql(trim,
		 "SELECT min(%s), max(%s), sum(byteSize(*)) FROM %s WHERE _partition_id = '%s'"
		 " AND %s BETWEEN %" PRId64 " AND %" PRId64 " AND NOT %s"
		 " GROUP BY intDiv(%s - %" PRId64 ", %" PRId64 ")",
		 stock->time, stock->time, stock->name, whole.partition->id, stock->time,
		 whole.oldest, whole.newest, holding_doomed(trim, whole.holding), stock->time,
		 whole.oldest, (whole.newest - whole.oldest) / SPLITS + 1);
	if (trim_query(trim, whole.holding->ch, &rows, err) < 0)
		return -1;
	for (size_t i = 0; i < rows.count; i++)
		total += (double)ch_cell_u64(&rows, i, 2);
	for (size_t i = 0; i < rows.count; i++)
		add_piece(trim, pieces,
			  (struct piece){ whole.holding, whole.partition,
					  (int64_t)ch_cell_u64(&rows, i, 0),
					  (int64_t)ch_cell_u64(&rows, i, 1),
					  whole.bytes * (double)ch_cell_u64(&rows, i, 2) / total });
	return 0;
}

/* The last second that does not fit beside all newer ones, or -1.  This sorts the pieces. */
static int64_t find_overflow(struct pieces pieces, double room)
{
	if (pieces.count)
		qsort(pieces.items, pieces.count, sizeof(*pieces.items), newest_first);
	ARRAY_EACH (piece, pieces.items, pieces.count)
		if ((room -= piece->bytes) < 0)
			return piece->newest;
	return -1;
}

/* Sets *cutoff to 0 if not even the newest rows fit. */
static int find_cutoff(struct trim *trim, struct pieces pieces, double room, int64_t *cutoff,
		       struct error *err)
{
	int64_t overflow = -1;

	for (bool coarse = true; coarse;) {
		struct pieces finer = { 0 };

		overflow = find_overflow(pieces, room);
		coarse = false;
		ARRAY_EACH (piece, pieces.items, pieces.count) {
			if (piece->oldest == piece->newest || piece->oldest > overflow ||
			    piece->newest < overflow || piece->bytes <= room * PRECISION) {
				add_piece(trim, &finer, *piece);
				continue;
			}
			if (split(trim, *piece, &finer, err) < 0)
				return -1;
			coarse = true;
		}
		pieces = finer;
	}
	*cutoff = pieces.count && overflow < pieces.items->newest ? overflow + 1 : 0;
	return trim->arena.failed ? error_oom(err) : 0;
}

static int evict(struct trim *trim, struct stock *stock, int64_t cutoff, struct error *err)
{
	struct ch_rows rows;

	if (cutoff <= stock->cutoff)
		return 0;
	stock->cutoff = cutoff;
	ARRAY_EACH (holding, stock->holdings, stock->nholdings) {
		if (!holding->npartitions)
			continue;
		trim_sql(trim,
			 "SELECT _partition_id, count() FROM %s WHERE %s < %" PRId64
			 " AND NOT %s GROUP BY 1",
			 stock->name, stock->time, cutoff, holding->expired);
		if (trim_query(trim, holding->ch, &rows, err) < 0)
			return -1;
		for (size_t i = 0; i < rows.count; i++) {
			struct partition *partition =
				holding_partition(holding, ch_cell(&rows, i, 0));

			if (partition && partition->evicted != ch_cell_u64(&rows, i, 1)) {
				partition->evicted = ch_cell_u64(&rows, i, 1);
				partition->staying = 0;
			}
		}
	}
	return 0;
}

/* A rollup outlives the rows that it sums up, so only a budget of its own touches it.  The same
 * goes for a Scuba table that has no policy. */
static bool gives_way(const struct stock *stock, const struct stock *only)
{
	if (!only && stock->governed)
		return !policy_is_empty(&stock->governed->policy);
	return only ? stock == only : stock->time && !stock->table->nviews;
}

/* Returns the bytes that would stay, and unless pieces is NULL lists them there. */
static double weigh(struct trim *trim, const struct stock *stock, struct pieces *pieces)
{
	double total = 0;

	ARRAY_EACH (holding, stock->holdings, stock->nholdings) {
		ARRAY_EACH (p, holding->partitions, holding->npartitions) {
			double bytes = partition_staying(p);

			if (pieces && bytes > 0)
				add_piece(
					trim, pieces,
					(struct piece){ holding, p, p->oldest, p->newest, bytes });
			total += bytes;
		}
	}
	return total;
}

static void add_budget(struct buf *text, const struct budget *budget)
{
	buf_adds(text, "the budget of ");
	buf_add_size(text, budget->bytes);
	if (budget->table)
		buf_printf(text, " for %s", budget->table);
}

static void give_up(struct trim *trim, const struct budget *budget, double spared)
{
	struct error why = ERROR_INIT;
	struct buf text = BUF_INIT;

	add_budget(&text, budget);
	buf_adds(&text, " cannot be kept: ");
	if (spared > 0) {
		buf_adds(&text, "rollups, and tables without times or policies, take ");
		buf_add_size(&text, (uint64_t)spared);
		buf_adds(&text, ", and ");
	}
	error_set(&why, ST_REJECTED, "%snot even the newest rows fit", buf_cstr(&text));
	error_hint(&why,
		   "Nothing was removed for it.  Raise it, or give a rollup a budget of its own.");
	trim->options->failed(trim->options->arg, &why);
	trim->hopeless[budget - trim->budgets] = true;
	buf_release(&text);
}

/* Returns 1 if the cutoff has moved, and a trial of that is to be judged in another round. */
static int fit_round(struct trim *trim, const struct budget *budget, const struct stock *only,
		     int round, struct error *err)
{
	struct pieces pieces = { 0 };
	double spared = 0, movable = 0, room;
	int64_t cutoff = 0;
	bool tried = true;

	ARRAY_EACH (stock, trim->stocks, trim->nstocks) {
		if (gives_way(stock, only))
			movable += weigh(trim, stock, &pieces);
		else if (!only)
			spared += weigh(trim, stock, NULL);
	}
	room = (double)budget->bytes - spared;
	if (movable <= (round ? room * TOLERANCE : room))
		return 0;
	if (room > 0 && find_cutoff(trim, pieces, room * AIM, &cutoff, err) < 0)
		return -1;
	if (!cutoff && !round)
		give_up(trim, budget, spared);
	ARRAY_EACH (stock, trim->stocks, trim->nstocks) {
		if (!cutoff || !gives_way(stock, only))
			continue;
		if (evict(trim, stock, cutoff, err) < 0)
			return -1;
		tried = tried && trim_try_cuts(trim, stock);
	}
	return cutoff && tried;
}

static int fit(struct trim *trim, const struct budget *budget, const struct stock *only,
	       struct error *err)
{
	int again = 1;

	for (int round = 0; again > 0 && round < MAX_ROUNDS; round++)
		again = fit_round(trim, budget, only, round, err);
	return again;
}

static const struct stock *find_stock(struct trim *trim, const char *name, struct error *err)
{
	const struct stock *found = NULL;
	const struct storage *storage;

	ARRAY_EACH (stock, trim->stocks, trim->nstocks)
		if (!found &&
		    (!strcmp(stock->table->name, name) || !strcmp(stock->table->local_name, name)))
			found = stock;
	if (!found && (storage = catalog_storage(trim->catalog, name, err)))
		found = trim_stock(trim, storage->table);
	if (found && found->time)
		return found;
	if (found)
		error_set(err, ST_USAGE, "the rows of \"%s\" have no time, so none is the oldest",
			  name);
	if (err->status == ST_REJECTED)
		err->status = ST_USAGE;
	return NULL;
}

/* Tables' budgets come first, since what they free counts toward the overall one. */
int trim_fit_budgets(struct trim *trim, struct error *err)
{
	if (!(trim->hopeless = ARENA_ARRAY(&trim->arena, bool, trim->nbudgets + 1)))
		return error_oom(err);
	for (int overall = 0; overall <= 1; overall++) {
		for (size_t i = 0; i < trim->nbudgets; i++) {
			const struct budget *budget = &trim->budgets[i];
			const struct stock *only = NULL;

			if (overall != !budget->table)
				continue;
			if ((budget->table && !(only = find_stock(trim, budget->table, err))) ||
			    fit(trim, budget, only, err) < 0)
				return -1;
		}
	}
	return 0;
}

static void fall_short(struct trim *trim, const struct budget *budget, uint64_t excess)
{
	struct error why = ERROR_INIT;
	struct buf text = BUF_INIT;

	add_budget(&text, budget);
	buf_adds(&text, " is still exceeded by ");
	buf_add_size(&text, excess);
	error_set(&why, ST_REJECTED, "%s: the rows that stay take more than was estimated",
		  buf_cstr(&text));
	error_hint(&why, "Another run removes more; --dry-run shows what.");
	trim->options->failed(trim->options->arg, &why);
	buf_release(&text);
}

int trim_check_budgets(struct trim *trim, struct error *err)
{
	ARRAY_EACH (budget, trim->budgets, trim->nbudgets) {
		const struct stock *only = NULL;
		double bytes = 0;

		if (budget->table && !(only = find_stock(trim, budget->table, err)))
			return -1;
		ARRAY_EACH (stock, trim->stocks, trim->nstocks)
			bytes += !only || stock == only ? weigh(trim, stock, NULL) : 0;
		if (bytes > (double)budget->bytes && !trim->hopeless[budget - trim->budgets])
			fall_short(trim, budget, (uint64_t)bytes - budget->bytes);
	}
	return 0;
}
