#include "base/json_write.h"
#include "base/time.h"
#include "base/utf8.h"
#include "query/record.h"
#include "query/record_words.h"
#include "query/request_fields.h"

const char *const record_expr_kinds[] = { "null",     "bool",	"int",	     "float",	 "string",
					  "datetime", "column", "subscript", "argument", "call",
					  "curried",  "lambda", NULL };
const char *const record_from_kinds[] = { "entity", "storage", "table", "query", NULL };
const char *const record_join_types[] = { "inner", "left", "cross", NULL };
const char *const record_join_strictnesses[] = { "all", "any", "semi", NULL };
const char *const record_languages[] = { "snql", "mql", "sql", NULL };
const char *const record_commands[] = { "query",      "show_tables",	"describe",
					"drop_table", "drop_if_exists", NULL };

/* The put_*() functions write a member, or nothing if its value is the default. */

static void put_str(struct buf *out, const char *key, struct str value)
{
	if (!value.len)
		return;
	json_put_key(out, key);
	json_put_str(out, value);
}

static void put_flag(struct buf *out, const char *key, bool value)
{
	if (!value)
		return;
	json_put_key(out, key);
	json_put_bool(out, true);
}

static void put_span(struct buf *out, struct span at)
{
	if (!at.len)
		return;
	buf_adds(out, ",\"at\":[");
	buf_add_u64(out, at.start);
	buf_addc(out, ',');
	buf_add_u64(out, at.len);
	buf_addc(out, ']');
}

/* What a double cannot hold is quoted, so that it passes through jq unharmed. */
static void write_integer(struct buf *out, bool negative, uint64_t magnitude)
{
	const char *quote = magnitude > (uint64_t)1 << 53 ? "\"" : "";

	json_comma(out);
	buf_adds(out, quote);
	buf_fill(out, '-', negative);
	buf_add_u64(out, magnitude);
	buf_adds(out, quote);
}

static void put_count(struct buf *out, const char *key, int64_t value)
{
	if (value < 0)
		return;
	json_put_key(out, key);
	write_integer(out, false, (uint64_t)value);
}

static void write_time(struct buf *out, int64_t time)
{
	buf_addc(out, '"');
	time_add(out, time, 'T');
	buf_addc(out, '"');
}

static bool open_array(struct buf *out, const char *key, size_t count)
{
	if (count) {
		json_put_key(out, key);
		buf_addc(out, '[');
	}
	return count;
}

static void write_expr(struct buf *out, const struct expr *e);

static void put_exprs(struct buf *out, const char *key, struct exprs list)
{
	if (!open_array(out, key, list.len))
		return;
	for (uint32_t i = 0; i < list.len; i++)
		write_expr(out, list.items[i]);
	buf_addc(out, ']');
}

static void put_expr(struct buf *out, const char *key, const struct expr *e)
{
	if (!e)
		return;
	json_put_key(out, key);
	write_expr(out, e);
}

/* The member that says what kind of node this is, and holds its value or name. */
static void put_kind(struct buf *out, const struct expr *e)
{
	if (e->kind == EXPR_STRING && !utf8_is_valid(e->string)) {
		buf_adds(out, "\"bytes\":\"");
		buf_add_hex(out, e->string.p, e->string.len);
		buf_addc(out, '"');
		return;
	}
	json_put_key(out, record_expr_kinds[e->kind]);
	switch (e->kind) {
	case EXPR_NULL:
	case EXPR_LAMBDA:
		json_put_bool(out, true);
		break;
	case EXPR_BOOL:
		json_put_bool(out, e->boolean);
		break;
	case EXPR_INT:
		write_integer(out, e->negative, e->magnitude);
		break;
	case EXPR_FLOAT:
		json_put_double(out, e->real);
		break;
	case EXPR_STRING:
		json_put_str(out, e->string);
		break;
	case EXPR_DATETIME:
		write_time(out, e->time);
		break;
	default:
		json_put_str(out, e->name);
	}
}

static void write_expr(struct buf *out, const struct expr *e)
{
	json_put_open(out, '{');
	put_kind(out, e);
	if (e->kind == EXPR_COLUMN || e->kind == EXPR_SUBSCRIPT)
		put_str(out, "table", e->table);
	if (e->kind >= EXPR_CURRIED)
		put_exprs(out, "params", e->params);
	put_exprs(out, "args", e->args);
	put_str(out, "as", e->alias);
	put_span(out, e->at);
	buf_addc(out, '}');
}

static void put_from(struct buf *out, const char *key, const struct from *from)
{
	json_put_key(out, key);
	buf_addc(out, '{');
	json_put_key(out, record_from_kinds[from->kind]);
	if (from->kind == FROM_QUERY)
		record_write_query(out, from->query);
	else
		json_put_str(out, from->name);
	put_str(out, "as", from->alias);
	if (from->sample >= 0) {
		json_put_key(out, "sample");
		json_put_double(out, from->sample);
	}
	put_flag(out, "final", from->final);
	put_span(out, from->at);
	buf_addc(out, '}');
}

static void put_joins(struct buf *out, const struct query *q)
{
	if (!open_array(out, "joins", q->njoins))
		return;
	for (const struct join *join = q->joins; join < q->joins + q->njoins; join++) {
		json_put_open(out, '{');
		put_str(out, "left", join->left);
		put_str(out, "relationship", join->relationship);
		put_from(out, "right", &join->right);
		put_str(out, "type", str_from(record_join_types[join->type]));
		put_str(out, "strictness", str_from(record_join_strictnesses[join->strictness]));
		put_expr(out, "on", join->on);
		put_span(out, join->at);
		buf_addc(out, '}');
	}
	buf_addc(out, ']');
}

static void put_select(struct buf *out, const struct query *q)
{
	if (!open_array(out, "select", q->nselect))
		return;
	for (uint32_t i = 0; i < q->nselect; i++) {
		json_put_open(out, '{');
		put_str(out, "name", q->select[i].name);
		put_flag(out, "name_is_text", q->select[i].name_is_text);
		put_expr(out, "expr", q->select[i].expr);
		buf_addc(out, '}');
	}
	buf_addc(out, ']');
}

static void put_order_by(struct buf *out, const struct query *q)
{
	if (!open_array(out, "order_by", q->norder_by))
		return;
	for (uint32_t i = 0; i < q->norder_by; i++) {
		json_put_open(out, '{');
		put_expr(out, "expr", q->order_by[i].expr);
		put_flag(out, "descending", q->order_by[i].descending);
		buf_addc(out, '}');
	}
	buf_addc(out, ']');
}

static void put_settings(struct buf *out, const struct query *q)
{
	if (!q->nsettings)
		return;
	buf_adds(out, ",\"settings\":{");
	for (uint32_t i = 0; i < q->nsettings; i++) {
		json_put_key_str(out, q->settings[i].name);
		json_put_str(out, q->settings[i].value);
	}
	buf_addc(out, '}');
}

void record_write_query(struct buf *out, const struct query *q)
{
	json_put_open(out, '{');
	put_from(out, "from", &q->from);
	put_joins(out, q);
	put_select(out, q);
	put_exprs(out, "array_join", q->array_join);
	put_expr(out, "prewhere", q->prewhere);
	put_expr(out, "where", q->where);
	put_exprs(out, "group_by", q->group_by);
	put_expr(out, "having", q->having);
	put_order_by(out, q);
	put_exprs(out, "limit_by", q->limit_by);
	if (q->limit_by.len)
		put_count(out, "limit_by_count", q->limit_by_count);
	put_count(out, "limit", q->limit);
	put_count(out, "offset", q->offset);
	put_count(out, "granularity", q->granularity);
	put_flag(out, "totals", q->totals);
	put_settings(out, q);
	put_span(out, q->at);
	buf_addc(out, '}');
}

void record_put_ids(struct buf *out, const char *key, struct ids ids)
{
	if (!open_array(out, key, ids.len))
		return;
	for (size_t i = 0; i < ids.len; i++)
		write_integer(out, false, ids.items[i]);
	buf_addc(out, ']');
}

static void put_scope(struct buf *out, const struct scope *scope)
{
	if (!scope->has_time && !scope->projects.len && !scope->orgs.len && !scope->interval)
		return;
	buf_adds(out, ",\"scope\":{");
	if (scope->has_time) {
		json_put_key(out, "since");
		write_time(out, scope->since);
		json_put_key(out, "until");
		write_time(out, scope->until);
	}
	record_put_ids(out, "projects", scope->projects);
	record_put_ids(out, "orgs", scope->orgs);
	if (scope->interval)
		put_count(out, "interval", scope->interval);
	buf_addc(out, '}');
}

static void put_source(struct buf *out, const struct source *source)
{
	buf_adds(out, ",\"source\":{");
	put_str(out, "name", str_from(source->name));
	put_count(out, "line", (int64_t)source->lines_before + 1);
	put_count(out, "column", (int64_t)source->columns_before + 1);
	put_str(out, "text", source->text);
	buf_addc(out, '}');
}

/* JSON text on one line: a line break can only be white space between its tokens. */
static void put_json(struct buf *out, const char *key, struct str json)
{
	if (!json.len)
		return;
	json_put_key(out, key);
	for (size_t i = 0; i < json.len; i++)
		if (json.p[i] != '\n' && json.p[i] != '\r')
			buf_addc(out, json.p[i]);
}

void record_write_request(struct buf *out, const struct request *req)
{
	json_put_open(out, '{');
	put_str(out, "record", STR("query"));
	put_count(out, "version", RECORD_VERSION);
	put_str(out, "language", str_from(record_languages[req->language]));
	if (req->command)
		put_str(out, "command", str_from(record_commands[req->command]));
	put_flag(out, "strict", req->strict);
	for (const struct request_field *field = request_fields; field->name.len; field++) {
		const void *member = (const char *)req + field->offset;

		if (field->type == JSON_BOOL)
			put_flag(out, field->name.p, *(const bool *)member);
		else if (field->type == JSON_STRING)
			put_str(out, field->name.p, *(const struct str *)member);
		else
			put_json(out, field->name.p, *(const struct str *)member);
	}
	put_scope(out, &req->scope);
	put_source(out, &req->source);
	if (req->query) {
		json_put_key(out, "query");
		record_write_query(out, req->query);
	}
	buf_addc(out, '}');
}
