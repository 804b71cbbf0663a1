/* Make the changes: under a lock, and in rounds, each of which starts by looking at the nodes. */
#include "migrate/apply.h"
#include "migrate/planner.h"
#include "migrate/rescue.h"
#include "migrate/stamp.h"

struct run {
	struct arena *arena;
	struct catalog *catalog;
	struct clickhouse *db;
	struct state *state;
	const struct migrate_options *options;
	struct error *err;

	struct state_lock *lock;
	struct survey survey; /* the latest */
	struct map tried; /* so that no change is made twice, even if it fails to mend anything */
	struct map refused; /* the names of tables for which a statement was refused */
};

static int look(struct run *run)
{
	run->survey =
		(struct survey){ run->arena, run->catalog, run->db, run->state, .err = run->err };
	return survey_run(&run->survey, NULL);
}

static bool is_allowed(const struct run *run, const struct change *change)
{
	return change->risk == RISK_NONE ||
	       (run->options->allow_drop &&
		(change->risk == RISK_DESTROYS || change->risk == RISK_LEFTOVER));
}

/* Whether making the one makes the other too. */
static bool are_twins(const struct change *a, const struct change *b)
{
	return a->replicates && b->replicates && a->table == b->table &&
	       are_replicas(a->site, b->site, a->table) && !strcmp(a->what, b->what);
}

/*
 * Whether a change that cannot be made keeps another from being made.  Within a table, a first step
 * holds back all that follows it.  Anything else holds back only last steps, what destroys, and its
 * twin, which looks harmless on a replica that has no rows yet.
 */
static bool holds_back(const struct change *stuck, const struct change *change)
{
	if (change->phase == PHASE_UPSTREAM_LOG || are_twins(stuck, change))
		return true;
	if (!change->table || stuck->table != change->table)
		return false;
	if (stuck->phase == PHASE_FIRST_STEPS)
		return stuck < change;
	return change->phase == PHASE_LAST_STEPS ||
	       (change->phase != PHASE_FIRST_STEPS && change->risk != RISK_NONE);
}

static struct str identity(const struct run *run, const struct change *change)
{
	return str_from(arena_printf(run->arena, "%zu %s %s",
				     (size_t)(change->site - run->survey.migration->sites),
				     change->object, change->what));
}

static bool is_due(const struct run *run, const struct change *change)
{
	const struct migration *m = run->survey.migration;

	if (change->risk == RISK_INCIDENTAL)
		return true;
	if (!is_allowed(run, change) || map_get(&run->tried, identity(run, change)))
		return false;
	if (change->table && map_get(&run->refused, str_from(change->table->local_name)))
		return false;
	if (change->phase == PHASE_UPSTREAM_LOG && run->refused.count)
		return false;
	for (const struct change *other = m->changes; other < m->changes + m->nchanges; other++) {
		if (change_is_drift(other) && !is_allowed(run, other) && holds_back(other, change))
			return false;
		if (other < change && are_twins(other, change))
			return false; /* ClickHouse refuses to remove a TTL or a codec twice */
	}
	return true;
}

static bool has_work(const struct run *run)
{
	const struct migration *m = run->survey.migration;

	for (size_t i = 0; i < m->nchanges; i++)
		if (m->changes[i].risk != RISK_INCIDENTAL && is_due(run, &m->changes[i]))
			return true;
	return false;
}

static int make_change(struct run *run, const struct change *change)
{
	const struct migrate_options *options = run->options;
	struct error failure = ERROR_INIT;
	enum outcome outcome;

	if (!map_put(&run->tried, run->arena, identity(run, change), change) || run->arena->failed)
		return error_oom(run->err);
	if (run->lock && state_lock_check(run->lock, run->err) < 0)
		return -1;
	if (change->phase == PHASE_PAUSE && rescue_note(run->state, change, run->err) < 0)
		return -1;
	outcome = apply_change(change, options, &failure);
	if (outcome == OUTCOME_FAILED || (outcome == OUTCOME_REFUSED && !change->table)) {
		*run->err = failure;
		return -1;
	}
	if (outcome == OUTCOME_REFUSED)
		map_put(&run->refused, run->arena, str_from(change->table->local_name), change);
	else if (change->step && ledger_finish_step(run->state, change->step, run->err) < 0)
		return -1;
	if (change->phase == PHASE_RESUME && rescue_note(run->state, change, run->err) < 0)
		return -1;
	if (options->applied && change->risk != RISK_INCIDENTAL)
		options->applied(options->arg, change, outcome == OUTCOME_DONE ? NULL : &failure);
	return 0;
}

/* Stop after any first steps: the rest was planned without knowing their effect. */
static int make_changes(struct run *run, enum change_phase last)
{
	const struct migration *m = run->survey.migration;

	for (const struct change *c = m->changes; c < m->changes + m->nchanges && c->phase <= last;
	     c++) {
		if (!is_due(run, c))
			continue;
		if (make_change(run, c) < 0)
			return -1;
		if (c->phase == PHASE_FIRST_STEPS)
			last = PHASE_FIRST_STEPS;
	}
	return 0;
}

static int take_lock(struct run *run)
{
	const struct migrate_options *options = run->options;

	run->lock = state_lock(run->state, MIGRATE_LOCK, 0, run->err);
	if (!run->lock && options->wait_ms && str_is(str_from(run->err->kind), "locked")) {
		error_prefix(run->err, "waiting");
		if (options->notice)
			options->notice(options->arg, run->err->message);
		error_clear(run->err);
		run->lock = state_lock(run->state, MIGRATE_LOCK, options->wait_ms, run->err);
	}
	return run->lock ? 0 : -1;
}

static int converge(struct run *run)
{
	if (look(run) < 0)
		return -1;
	if (!has_work(run) && !ledger_is_stale(&run->survey.ledger))
		return 0;

	/* The lock lives in a database, and whoever held it may have done our work. */
	if (make_changes(run, PHASE_DATABASE) < 0 || state_create_table(run->state, run->err) < 0 ||
	    take_lock(run) < 0)
		return -1;
	stamp_remove(run->db);
	if (rescue_all(run->db, run->state, run->options, run->err) < 0)
		return -1;
	for (;;) {
		/* Claim what we will make beforehand, or a kill could leave it unclaimed. */
		if (look(run) < 0 || (ledger_is_stale(&run->survey.ledger) &&
				      ledger_write(&run->survey.ledger, run->state, run->err) < 0))
			return -1;
		if (!has_work(run))
			return 0;
		if (make_changes(run, PHASES) < 0)
			return -1;
	}
}

const struct migration *migrate_up(struct arena *arena, struct catalog *catalog,
				   struct clickhouse *db, const struct migrate_options *options,
				   struct error *err)
{
	struct run run = { arena, catalog, db, state_open_clickhouse(db, err), options, err };
	int status = run.state ? converge(&run) : -1;

	if (status == 0 && !migration_drift(run.survey.migration))
		status = stamp_write(catalog, db, err);
	state_unlock(run.lock);
	state_close(run.state);
	return status < 0 ? NULL : run.survey.migration;
}

size_t migration_drift(const struct migration *migration)
{
	size_t count = 0;

	for (size_t i = 0; i < migration->nchanges; i++)
		count += change_is_drift(&migration->changes[i]);
	return count;
}
