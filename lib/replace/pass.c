#include "replace/pass.h"

#include <inttypes.h>

#include "base/sql.h"
#include "catalog/node.h"

/* Each row that a pass changes carries a copy of the pass's group ids while it is folded. */
enum { MAX_GROUPS = 1000 };

/* All that a deleted row keeps. */
static const char *const tombstone_columns[] = {
	"project_id", "timestamp", "event_id",	   "retention_days",
	"deleted",    "group_id",  "primary_hash",
};

struct writer {
	struct buf *sql;
	const struct target *target;
	struct pass pass;
	size_t with[EFFECTS], changes; /* how many replacements have each effect, and any */
	const struct replacement *last; /* of those that change rows */
	bool folds;
};

/* The first replacement from r on that changes rows, or NULL. */
static const struct replacement *next_change(struct pass pass, const struct replacement *r)
{
	while (r < pass.items + pass.count && r->effect == EFFECT_NONE)
		r++;
	return r < pass.items + pass.count ? r : NULL;
}

#define EACH_CHANGE(r, pass) \
	const struct replacement *r = next_change(pass, (pass).items); \
	r; \
	r = next_change(pass, r + 1)

static bool refills(struct pass pass, const struct replacement *next)
{
	for (EACH_CHANGE(r, pass))
		for (size_t i = 0; r->project == next->project && i < r->groups.len; i++)
			if (r->groups.items[i] == next->new_group)
				return true;
	return false;
}

struct pass pass_take(const struct replacement *list, size_t count, size_t limit)
{
	struct pass pass = { list, 0 };

	for (size_t groups = 0, changes = 0; pass.count < count; pass.count++) {
		const struct replacement *next = &list[pass.count];

		if (next->effect == EFFECT_NONE)
			continue;
		groups += next->groups.len;
		if (changes++ && (changes > limit || groups > MAX_GROUPS ||
				  (next->effect == EFFECT_MOVE && refills(pass, next))))
			break;
	}
	return pass;
}

bool pass_changes_rows(struct pass pass)
{
	return next_change(pass, pass.items);
}

/* Put a separator before each item of a list but the first. */
static void separate(struct buf *sql, const char *separator)
{
	if (sql->len && !strchr("([", sql->data[sql->len - 1]))
		buf_adds(sql, separator);
}

static void add_ids(struct buf *sql, struct ids ids)
{
	for (size_t i = 0; i < ids.len; i++) {
		separate(sql, ", ");
		buf_add_u64(sql, ids.items[i]);
	}
}

static void add_name(struct buf *sql, const char *name)
{
	sql_add_tidy_name(sql, name, strlen(name));
}

/* The part of a replacement's condition that no other replacement can affect. */
static void add_filter(struct buf *sql, const struct replacement *r)
{
	buf_printf(sql, "project_id = %" PRIu64 "%s", r->project, r->filter);
}

static void add_condition(struct buf *sql, const struct replacement *r)
{
	add_filter(sql, r);
	if (r->groups.len) {
		buf_adds(sql, " AND group_id IN (");
		add_ids(sql, r->groups);
		buf_addc(sql, ')');
	}
	if (r->effect == EFFECT_UNTAG) {
		buf_adds(sql, " AND has(`tags.key`, ");
		sql_add_bytes(sql, r->tag.p, r->tag.len);
		buf_addc(sql, ')');
	}
}

/* The first replacement that changes a row finds it as it is stored. */
static void add_any_condition(struct buf *sql, struct pass pass)
{
	buf_addc(sql, '(');
	for (EACH_CHANGE(r, pass)) {
		separate(sql, "\n  OR ");
		add_condition(sql, r);
	}
	buf_addc(sql, ')');
}

/* FINAL reads every column before it filters, so a narrow look first finds the keys to read. */
void sql_add_live_rows(struct buf *sql, const struct table *table, const struct buf *condition)
{
	buf_adds(sql, "\nFROM ");
	add_name(sql, table->local_name);
	buf_adds(sql, " FINAL\nPREWHERE (project_id, primary_hash) IN"
		      " (SELECT project_id, primary_hash FROM ");
	add_name(sql, table->local_name);
	buf_adds(sql, " WHERE ");
	buf_add_str(sql, buf_str(condition));
	buf_adds(sql, ")\nWHERE NOT deleted AND ");
	buf_add_str(sql, buf_str(condition));
	buf_adds(sql, FINAL_SETTINGS);
	sql->failed |= condition->failed;
}

static void add_source(struct buf *sql, const struct target *target, struct pass pass)
{
	struct buf condition = BUF_INIT;

	add_any_condition(&condition, pass);
	sql_add_live_rows(sql, target->table, &condition);
	buf_adds(sql, ", max_block_size = 4096");
	buf_release(&condition);
}

static void add_first_seen(struct buf *sql, const struct replacement *r, const char *otherwise)
{
	if (r->first_seen < 0)
		buf_adds(sql, otherwise);
	else
		buf_printf(sql, "toDateTime(%" PRId64 ")", r->first_seen);
}

/* fate is a row's (group_id, group_first_seen, deleted) after all the moves and deletions. */
static void add_fate(struct buf *sql, struct pass pass)
{
	buf_adds(sql, "arrayFold((row, passes, step) -> if(passes AND NOT row.3 AND"
		      " (empty(step.1) OR has(step.1, row.1)),"
		      " (ifNull(step.2, row.1), coalesce(toDateTime(step.3), row.2),"
		      " isNull(step.2)), row),\n  [");
	for (EACH_CHANGE(r, pass)) {
		if (r->effect != EFFECT_UNTAG) {
			separate(sql, ", ");
			add_filter(sql, r);
		}
	}
	buf_adds(sql, "],\n  CAST([");
	for (EACH_CHANGE(r, pass)) {
		if (r->effect == EFFECT_UNTAG)
			continue;
		separate(sql, ", ");
		buf_adds(sql, "([");
		add_ids(sql, r->groups);
		if (r->effect == EFFECT_DELETE)
			buf_adds(sql, "], NULL, NULL)");
		else if (r->first_seen < 0)
			buf_printf(sql, "], %" PRIu64 ", NULL)", r->new_group);
		else
			buf_printf(sql, "], %" PRIu64 ", %" PRId64 ")", r->new_group,
				   r->first_seen);
	}
	buf_adds(sql, "], 'Array(Tuple(Array(UInt64), Nullable(UInt64), Nullable(UInt32)))'),\n"
		      "  (group_id, group_first_seen, deleted)) AS fate");
}

/* gone is the list of tags that a row loses. */
static void add_gone(struct buf *sql, struct pass pass)
{
	buf_adds(sql, "arrayFilter((tag, passes) -> passes, [");
	for (EACH_CHANGE(r, pass)) {
		if (r->effect == EFFECT_UNTAG) {
			separate(sql, ", ");
			sql_add_bytes(sql, r->tag.p, r->tag.len);
		}
	}
	buf_adds(sql, "], [");
	for (EACH_CHANGE(r, pass)) {
		if (r->effect == EFFECT_UNTAG) {
			separate(sql, ", ");
			add_condition(sql, r);
		}
	}
	buf_adds(sql, "]) AS gone");
}

static bool is_kept(const struct column *column)
{
	for (size_t i = 0; i < ARRAY_SIZE(tombstone_columns); i++)
		if (!strcmp(column->name, tombstone_columns[i]))
			return true;
	return false;
}

static bool is_written(const struct writer *w, const struct column *column)
{
	return column_is_insertable(column) &&
	       (w->with[EFFECT_DELETE] < w->changes || is_kept(column));
}

/* "if(CONDITION" has been written; what follows is the column's value when that is false. */
static void add_blank_or(struct buf *sql, const struct column *column)
{
	buf_adds(sql, ", defaultValueOfArgumentType(");
	add_name(sql, column->name);
	buf_adds(sql, "), ");
}

static void add_untagged(const struct writer *w, const struct column *column)
{
	const char *name = column->name;

	if (!strcmp(name, "tags.key") || !strcmp(name, "tags.value")) {
		buf_printf(w->sql,
			   "arrayFilter((item, tag) -> NOT has(gone, tag), `%s`, `tags.key`)",
			   name);
		return;
	}
	NODE_EACH (tag, w->target->promoted) {
		if (tag->text && !strcmp(tag->text, name)) {
			buf_adds(w->sql, "if(has(gone, ");
			sql_add_string(w->sql, tag->key);
			buf_addc(w->sql, ')');
			add_blank_or(w->sql, column);
			add_name(w->sql, name);
			buf_addc(w->sql, ')');
			return;
		}
	}
	add_name(w->sql, name);
}

/* The column's new value, in a row that stays alive if it is not one that a tombstone keeps. */
static void add_value(const struct writer *w, const struct column *column)
{
	const char *name = column->name;
	bool moves = w->with[EFFECT_MOVE];

	if (!strcmp(name, "group_id") && w->folds)
		buf_adds(w->sql, "fate.1");
	else if (!strcmp(name, "group_id") && moves)
		buf_add_u64(w->sql, w->last->new_group);
	else if (!strcmp(name, "group_first_seen") && w->folds)
		buf_adds(w->sql, "fate.2");
	else if (!strcmp(name, "group_first_seen") && moves)
		add_first_seen(w->sql, w->last, name);
	else if (!strcmp(name, "deleted") && w->with[EFFECT_DELETE])
		buf_adds(w->sql, w->folds ? "fate.3" : "1");
	else if (w->with[EFFECT_UNTAG])
		add_untagged(w, column);
	else
		add_name(w->sql, name);
}

static void add_values(const struct writer *w)
{
	const struct table *table = w->target->table;
	const char *separator = "SELECT ";

	for (const struct column *c = table->columns; c < table->columns + table->ncolumns; c++) {
		bool blanked = w->with[EFFECT_DELETE] && !is_kept(c);

		if (!is_written(w, c))
			continue;
		buf_adds(w->sql, separator);
		separator = ", ";
		if (blanked) {
			buf_adds(w->sql, "if(fate.3");
			add_blank_or(w->sql, c);
		}
		add_value(w, c);
		buf_adds(w->sql, blanked ? ")" : "");
	}
}

void pass_add_insert(struct buf *sql, const struct target *target, struct pass pass)
{
	const struct table *table = target->table;
	struct writer w = { sql, target, pass };

	for (EACH_CHANGE(r, pass)) {
		w.with[r->effect]++;
		w.changes++;
		w.last = r;
	}
	/* If the statement's condition says all, every row that it selects has the same fate. */
	w.folds = w.changes > 1 && w.with[EFFECT_DELETE] < w.changes &&
		  w.with[EFFECT_UNTAG] < w.changes;

	buf_adds(sql, "INSERT INTO ");
	add_name(sql, table->local_name);
	buf_adds(sql, " (");
	for (const struct column *c = table->columns; c < table->columns + table->ncolumns; c++) {
		if (is_written(&w, c)) {
			separate(sql, ", ");
			add_name(sql, c->name);
		}
	}
	buf_adds(sql, w.folds || w.with[EFFECT_UNTAG] ? ")\nWITH " : ")");
	if (w.folds)
		add_fate(sql, pass);
	if (w.with[EFFECT_UNTAG]) {
		buf_adds(sql, w.folds ? ",\n" : "");
		add_gone(sql, pass);
	}
	buf_addc(sql, '\n');
	add_values(&w);
	add_source(sql, target, pass);
}

void pass_add_count(struct buf *sql, const struct target *target, struct pass pass)
{
	buf_adds(sql, "SELECT count()");
	add_source(sql, target, pass);
}
