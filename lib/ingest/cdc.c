/* Changes captured from two tables of Sentry's PostgreSQL: groups, and whom they are assigned to.
 */
#include "ingest/pairs.h"
#include "ingest/put.h"
#include "ingest/scalar.h"

/* After these come the two columns of the key, and then the rest.  PostgreSQL has the same names.
 */
enum { OFFSET, DELETED, FIRST_KEY, FIRST_OTHER = FIRST_KEY + 2 };

static const char *const group_columns[] = {
	"offset",     "record_deleted", "project_id",	    "id", "status", "last_seen",
	"first_seen", "active_at",	"first_release_id",
};

static const char *const assignee_columns[] = {
	"offset", "record_deleted", "project_id", "group_id", "date_added", "user_id", "team_id",
};

enum { EVENT = 1, TIMESTAMP, TABLE, KIND, NAMES, VALUES, KEY_NAMES, KEY_VALUES };

static const struct field fields[] = {
	{ "", IS_OBJECT },
	[EVENT] = { "event", IS_STRING },
	[TIMESTAMP] = { "timestamp" },
	[TABLE] = { "table" },
	[KIND] = { "kind" },
	[NAMES] = { "columnnames", .open = 1 },
	[VALUES] = { "columnvalues", .open = 1 },
	[KEY_NAMES] = { "oldkeys.keynames", .open = 1 },
	[KEY_VALUES] = { "oldkeys.keyvalues", .open = 1 },
};

static const struct shape shapes[] = { SHAPE(fields) };

/* Only as PostgreSQL writes them for a zone of whole hours: 2026-01-31 12:30:59.5+00. */
static bool read_time(struct ingest *in, const struct value *v, const char *field,
		      struct instant *t)
{
	struct str s = v->text;

	return (v->type == VALUE_STRING && s.len >= strlen("2026-01-31 12:30:59+00") &&
		s.p[10] == ' ' && (s.p[s.len - 3] == '+' || s.p[s.len - 3] == '-') &&
		parse_time(s, t)) ||
	       reject_value(in, v, field, "a time such as \"2026-01-31 12:30:59+00\"");
}

/* Names and values come as two arrays. */
static struct pairs zip(struct ingest *in, struct value *m, size_t slot)
{
	const struct field *field = &fields[slot];
	struct value *v = m[slot + 1].first;
	struct pairs pairs = { 0 };

	if (!expect(in, &m[slot], IS_ARRAY, field[0].path) ||
	    !expect(in, &m[slot + 1], IS_ARRAY, field[1].path))
		return pairs;
	pairs = pairs_new(in, m[slot].count);
	for (struct value *name = m[slot].first; name && v; name = name->next, v = v->next)
		pairs_add(&pairs, name->text, v);
	return pairs;
}

static void put_row(struct ingest *in, struct pairs row, bool deleted)
{
	put_offset(in, &in->out[OFFSET], NULL);
	vector_put_uint(&in->out[DELETED], deleted);
	for (size_t i = FIRST_KEY; i < (deleted ? FIRST_OTHER : in->ncolumns); i++) {
		const char *name = in->columns[i]->name;
		struct value *v = pairs_get(row, name);
		struct instant t = { 0 };

		if (!v)
			reject(in, NULL, "the change has no column \"%s\"", name);
		else if (in->out[i].kind != TYPE_DATETIME)
			put_value(in, &in->out[i], v);
		else if ((value_is_truthy(v) || strcmp(name, "active_at")) &&
			 read_time(in, v, name, &t) && !vector_put_time(&in->out[i], t))
			reject_misfit(in, &in->out[i], v);
	}
	end_row(in);
}

static bool key_has_changed(struct ingest *in, struct pairs old_key, struct pairs row)
{
	bool changed = false;

	if (old_key.count > 32) /* no index of PostgreSQL's has more columns */
		return reject(in, NULL, "the old key has more than 32 columns");
	for (size_t i = 0; i < old_key.count; i++) {
		const struct pair *old = &old_key.items[i];
		size_t k = 0;

		while (k < row.count && !str_eq(row.items[k].key, old->key))
			k++;
		if (k == row.count)
			return reject(in, old->value, "the change lacks a column of its old key");
		changed |= row.items[k].value->type != old->value->type ||
			   !str_eq(row.items[k].value->text, old->value->text);
	}
	return changed;
}

static enum ingest_kind run(struct ingest *in, struct value *m, const char *table)
{
	struct instant t = { 0 };
	struct pairs row, old_key;

	if (!put_fields(in, 0, 0, m) || value_says(&m[EVENT], "begin") ||
	    value_says(&m[EVENT], "commit"))
		return INGEST_SKIP;
	if (!value_says(&m[EVENT], "change"))
		reject_value(in, &m[EVENT], "event", "begin, commit or change");
	if (m[TIMESTAMP].type && read_time(in, &m[TIMESTAMP], "timestamp", &t))
		in->result->received = t.sec;
	if (!expect(in, &m[TABLE], IS_PRESENT, "table") || !value_says(&m[TABLE], table))
		return INGEST_SKIP;
	if (value_says(&m[KIND], "insert")) {
		put_row(in, zip(in, m, NAMES), false);
	} else if (value_says(&m[KIND], "delete")) {
		put_row(in, zip(in, m, KEY_NAMES), true);
	} else if (value_says(&m[KIND], "update")) {
		row = zip(in, m, NAMES);
		old_key = zip(in, m, KEY_NAMES);
		if (key_has_changed(in, old_key, row))
			put_row(in, old_key, true);
		put_row(in, row, false);
	} else {
		reject_value(in, &m[KIND], "kind", "insert, update or delete");
	}
	return INGEST_ROWS;
}

static enum ingest_kind run_groups(struct ingest *in, struct value *m)
{
	return run(in, m, "sentry_groupedmessage");
}

static enum ingest_kind run_assignees(struct ingest *in, struct value *m)
{
	return run(in, m, "sentry_groupasignee"); /* Sentry's spelling */
}

const struct processor grouped_message_processor = {
	"GroupedMessageProcessor",   &python_dialect,	WITH_SHAPES(shapes),
	WITH_COLUMNS(group_columns), .run = run_groups,
};

const struct processor group_assignee_processor = {
	"GroupAssigneeProcessor",	&python_dialect,      WITH_SHAPES(shapes),
	WITH_COLUMNS(assignee_columns), .run = run_assignees,
};
