#include "replace/delete.h"

#include <inttypes.h>

#include "base/json_read.h"
#include "base/json_write.h"
#include "base/sql.h"
#include "catalog/table.h"
#include "catalog/type.h"
#include "replace/replacement.h"

enum { MAX_MUTATIONS = 5, TIMEOUT_MS = 300000 };

struct victim {
	const struct table *table;
	uint64_t rows;
};

struct deletion {
	struct arena arena;
	struct words allowed;
	int64_t max_rows;
	struct victim *victims;
	size_t count;
	struct ch_list shards;
	struct buf condition, sql;
};

static int refuse(struct error *err)
{
	if (err->status != ST_REJECTED)
		return -1;
	err->kind = "invalid_query";
	err->at = (struct span){ 0 };
	return -1;
}

static int read_settings(struct deletion *d, struct catalog *catalog, const struct storage *storage,
			 struct error *err)
{
	const struct node *settings = node_get(storage->node, "deletion_settings");
	struct words others = { 0 };
	const struct node_field fields[] = {
		{ "allowed_columns", .required = true, .words = &d->allowed },
		{ "max_rows_to_delete", .required = true, .integer = &d->max_rows },
		{ "other_tables", .words = &others },
		{ 0 },
	};

	if (!settings || !storage_is_writable(storage)) {
		error_set(err, ST_REJECTED, "deletes are not enabled for \"%s\"", storage->name);
		return refuse(err);
	}
	if (node_read(&d->arena, settings, fields, err) < 0)
		return -1;
	d->victims = ARENA_ARRAY(&d->arena, struct victim, others.count + 1);
	if (!d->victims)
		return error_oom(err);
	d->victims[d->count++].table = storage->table;
	for (size_t i = 0; i < others.count; i++)
		if (!(d->victims[d->count++].table = catalog_table(catalog, others.items[i], err)))
			return -1;
	return 0;
}

static void add_value(struct buf *sql, struct json *json, const struct type *type)
{
	struct str text;

	if (type->kind == TYPE_UINT) {
		buf_add_u64(sql, json_u64(json));
	} else if (type->kind == TYPE_INT) {
		buf_add_i64(sql, json_i64(json));
	} else if (type->kind == TYPE_UUID) {
		sql_add_uuid(sql, json);
	} else {
		text = json_string(json);
		sql_add_bytes(sql, text.p, text.len);
	}
}

static int read_column(struct deletion *d, struct json *json, struct str key, struct error *err)
{
	const char *name = arena_cstr(&d->arena, key);
	const struct column *column =
		name && strlen(name) == key.len && words_have(d->allowed, name)
			? table_column(d->victims->table, name)
			: NULL;

	if (!name)
		return error_oom(err);
	if (!column)
		return error_set(err, ST_REJECTED, "rows cannot be deleted by \"%.*s\"",
				 STR_ARG(key));
	buf_adds(&d->condition, d->condition.len ? " AND " : " WHERE ");
	sql_add_identifier(&d->condition, name);
	buf_adds(&d->condition, " IN [");
	json_array(json);
	for (bool first = true; json_item(json); first = false) {
		buf_adds(&d->condition, first ? "" : ", ");
		add_value(&d->condition, json, type_base(column->type));
	}
	buf_addc(&d->condition, ']');
	if (json->fault == json_no_memory)
		return error_oom(err);
	if (json->fault)
		return error_set(err, ST_REJECTED, "in the list for \"%s\": %s", name, json->fault);
	return 0;
}

/* The first allowed column is required, so that no request can mean every row. */
static int read_condition(struct deletion *d, struct str columns, struct error *err)
{
	const char *required = d->allowed.count ? d->allowed.items[0] : "";
	bool found = false;
	struct json json;
	struct str key;

	json_init(&json, columns, &d->arena);
	for (json_object(&json); json_key(&json, &key);) {
		if (read_column(d, &json, key, err) < 0)
			return refuse(err);
		found |= str_is(key, required);
	}
	if (json_finish(&json, err) < 0)
		return refuse(err);
	if (!found) {
		error_set(err, ST_REJECTED, "a delete needs a list for \"%s\"", required);
		return refuse(err);
	}
	return buf_check(&d->condition, err);
}

static const char *statement(struct deletion *d, const char *verb, const struct table *table)
{
	d->sql.len = 0;
	buf_printf(&d->sql, "%s FROM ", verb);
	sql_add_identifier(&d->sql, table->local_name);
	buf_add_str(&d->sql, buf_str(&d->condition));
	buf_cstr(&d->sql);
	return d->sql.failed ? "out of memory" : d->sql.data; /* never a delete with no condition */
}

static int check_backlog(struct deletion *d, struct ch *shard, const struct table *table,
			 struct error *err)
{
	uint64_t waiting;

	d->sql.len = 0;
	buf_adds(&d->sql, "SELECT count() FROM system.mutations"
			  " WHERE NOT is_done AND database = currentDatabase() AND table = ");
	sql_add_string(&d->sql, table->local_name);
	if (ch_query_u64(shard, buf_cstr(&d->sql), &waiting, err) < 0)
		return -1;
	if (waiting <= MAX_MUTATIONS)
		return 0;
	error_set(err, ST_SERVICE, "%s has %" PRIu64 " unfinished mutations, and the limit is %d",
		  table->local_name, waiting, MAX_MUTATIONS);
	err->kind = "too_many_ongoing_mutations";
	return -1;
}

static int count_rows(struct deletion *d, struct victim *victim, struct error *err)
{
	for (size_t i = 0; i < d->shards.count; i++) {
		struct ch *shard = d->shards.items[i];
		uint64_t rows;

		if (ch_query_u64(shard, statement(d, "SELECT count()", victim->table), &rows, err) <
			    0 ||
		    (rows && check_backlog(d, shard, victim->table, err) < 0))
			return -1;
		victim->rows += rows;
	}
	if (victim->rows <= (uint64_t)d->max_rows)
		return 0;
	error_set(err, ST_REJECTED, "too many rows to delete (%" PRIu64 "); the limit is %" PRId64,
		  victim->rows, d->max_rows);
	return refuse(err);
}

static int remove_rows(struct deletion *d, const struct victim *victim, struct error *err)
{
	static const struct ch_setting wait_for_all = { "lightweight_deletes_sync", "2" };
	const struct ch_request request = {
		.sql = statement(d, "DELETE", victim->table),
		.settings = &wait_for_all,
		.nsettings = 1,
		.repeatable = true,
		.timeout_ms = TIMEOUT_MS,
	};

	for (size_t i = 0; victim->rows && i < d->shards.count; i++)
		if (ch_run(d->shards.items[i], &request, NULL, err) < 0)
			return -1;
	return 0;
}

/* Every table is counted before any row goes. */
static int carry_out(struct deletion *d, struct buf *out, struct error *err)
{
	for (size_t i = 0; i < d->count; i++)
		if (count_rows(d, &d->victims[i], err) < 0)
			return -1;
	for (size_t i = 0; i < d->count; i++)
		if (remove_rows(d, &d->victims[i], err) < 0)
			return -1;
	json_put_open(out, '{');
	for (const struct victim *victim = d->victims; victim < d->victims + d->count; victim++) {
		json_put_key(out, victim->table->local_name);
		if (victim->rows)
			buf_printf(out, "{\"data\":[{\"rows_to_delete\":%" PRIu64 "}]}",
				   victim->rows);
		else
			buf_adds(out, "{}");
	}
	buf_addc(out, '}');
	return buf_check(out, err);
}

int delete_rows(struct catalog *catalog, struct clickhouse *db, const struct storage *storage,
		struct str columns, struct buf *out, struct error *err)
{
	struct deletion d = { 0 };
	int result = -1;

	if (read_settings(&d, catalog, storage, err) == 0 &&
	    read_condition(&d, columns, err) == 0 &&
	    clickhouse_for_shards(db, storage->set, CH_WRITER, &d.arena, &d.shards, err) == 0)
		result = carry_out(&d, out, err);
	/* The request has passed our checks, so it is not at fault if ClickHouse refuses. */
	if (result < 0 && err->code)
		err->status = ST_SERVICE;
	buf_release(&d.sql);
	buf_release(&d.condition);
	arena_release(&d.arena);
	return result;
}
