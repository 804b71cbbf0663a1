/* Every fault goes to the JSON reader, where it sticks; so no step here checks those before it. */
#include "base/number.h"
#include "base/time.h"
#include "query/record.h"
#include "query/record_words.h"
#include "query/request_fields.h"

#define TEXT_OF(x) #x
#define TEXT(x) TEXT_OF(x)

static const char unknown_key[] = "a record has no such key here";

static void check_memory(struct json *j, bool enough)
{
	if (!enough)
		json_fail(j, "out of memory");
}

static int find_word(const char *const *words, struct str word)
{
	for (int i = 0; words[i]; i++)
		if (str_is(word, words[i]))
			return i;
	return -1;
}

static int read_word(struct json *j, const char *const *words)
{
	int index = find_word(words, json_string(j));

	return index < 0 ? json_fail(j, "a record has no such value here") : index;
}

static uint64_t read_magnitude(struct json *j, bool *negative)
{
	struct str text = json_peek(j) == JSON_STRING ? json_string(j) : json_number(j);
	bool minus = negative && str_starts(text, "-");
	uint64_t magnitude = 0;

	if (!parse_u64(str_after(text, minus), &magnitude))
		json_fail(j, "expected a whole number");
	if (minus)
		*negative = magnitude;
	return magnitude;
}

static int64_t read_count(struct json *j)
{
	uint64_t count = read_magnitude(j, NULL);

	return count > INT64_MAX ? json_fail(j, "the number is too large") : (int64_t)count;
}

static int64_t read_time(struct json *j)
{
	struct instant t;

	return time_parse(json_string(j), &t) ? t.sec : json_fail(j, "expected a date and time");
}

static struct span read_span(struct json *j)
{
	size_t parts[2] = { 0 }, n = 0;

	for (json_array(j); json_item(j); n++)
		parts[n & 1] = (uint32_t)json_u64(j);
	if (n != 2)
		json_fail(j, "expected a start and a length");
	return (struct span){ parts[0], parts[1] };
}

static struct str read_bytes(struct json *j)
{
	struct str hex = json_string(j);
	char *bytes = arena_bytes(j->arena, hex.len / 2);

	check_memory(j, bytes);
	for (size_t i = 0; bytes && i < hex.len; i += 2) {
		int high = ascii_hex(hex.p[i]),
		    low = i + 1 < hex.len ? ascii_hex(hex.p[i + 1]) : -1;

		if (high < 0 || low < 0) {
			json_fail(j, "expected pairs of hexadecimal digits");
			break;
		}
		bytes[i / 2] = (char)(high << 4 | low);
	}
	return (struct str){ bytes, hex.len / 2 };
}

static struct expr *read_expr(struct json *j);

static struct exprs read_exprs(struct json *j)
{
	struct exprs list = EXPRS_NONE;

	for (json_array(j); json_item(j);)
		check_memory(j, !exprs_push(j->arena, &list, read_expr(j)));
	return list;
}

/* Read the member that gives a node's kind, and its value or name. */
static void read_kind(struct json *j, struct str key, struct expr *e)
{
	int kind = str_is(key, "bytes") ? EXPR_STRING : find_word(record_expr_kinds, key);

	e->kind = kind < 0 ? json_fail(j, unknown_key) : kind;
	switch (e->kind) {
	case EXPR_NULL:
	case EXPR_LAMBDA:
	case EXPR_BOOL:
		e->boolean = json_bool(j);
		break;
	case EXPR_INT:
		e->magnitude = read_magnitude(j, &e->negative);
		break;
	case EXPR_FLOAT:
		if (!parse_double(json_number(j), &e->real))
			json_fail(j, "expected a finite number");
		break;
	case EXPR_STRING:
		e->string = str_is(key, "bytes") ? read_bytes(j) : json_string(j);
		break;
	case EXPR_DATETIME:
		e->time = read_time(j);
		break;
	default:
		e->name = json_string(j);
		if (!e->name.len)
			json_fail(j, "expected a name");
	}
}

static bool is_well_formed(const struct expr *e, struct exprs params, struct exprs args)
{
	if ((params.len && e->kind < EXPR_CURRIED) || (args.len && e->kind < EXPR_CALL))
		return false;
	if (e->kind == EXPR_SUBSCRIPT)
		return str_ends(e->name, "]") && memchr(e->name.p + 1, '[', e->name.len - 1);
	if (e->kind != EXPR_LAMBDA)
		return true;
	for (uint32_t i = 0; i < params.len; i++)
		if (params.items[i]->kind != EXPR_ARGUMENT)
			return false;
	return params.len && args.len == 1;
}

static struct expr *read_expr(struct json *j)
{
	struct expr node = { .depth = 1, .size = 1 }, *e;
	struct exprs params = EXPRS_NONE, args = EXPRS_NONE;
	struct str key, table = { 0 };
	int kinds = 0;

	for (json_object(j); json_key(j, &key);)
		if (str_is(key, "at"))
			node.at = read_span(j);
		else if (str_is(key, "args"))
			args = read_exprs(j);
		else if (str_is(key, "as"))
			node.alias = json_string(j);
		else if (str_is(key, "params"))
			params = read_exprs(j);
		else if (str_is(key, "table"))
			table = json_string(j);
		else if (!kinds++)
			read_kind(j, key, &node);
		else
			json_fail(j, unknown_key);
	if (j->fault || !kinds || !is_well_formed(&node, params, args)) {
		json_fail(j, "malformed expression");
		return NULL;
	}
	if (node.kind == EXPR_COLUMN || node.kind == EXPR_SUBSCRIPT)
		node.table = table;
	if (node.kind >= EXPR_CALL)
		node.params = params;
	e = node.kind >= EXPR_CALL ? expr_with_args(j->arena, &node, args)
				   : expr_copy(j->arena, &node);
	check_memory(j, e);
	if (e && (e->depth > EXPR_MAX_DEPTH || e->size > EXPR_MAX_SIZE))
		json_fail(j, "expression is past the limit of " TEXT(
				     EXPR_MAX_DEPTH) " levels or " TEXT(EXPR_MAX_SIZE) " terms");
	return e;
}

static struct query *read_query(struct json *j, int depth);

static struct from read_from(struct json *j, int depth)
{
	struct from from = from_named(FROM_ENTITY, STR(""));
	struct str key;
	int kind = -1;

	for (json_object(j); json_key(j, &key);)
		if (str_is(key, "as"))
			from.alias = json_string(j);
		else if (str_is(key, "sample"))
			from.sample = json_double(j);
		else if (str_is(key, "final"))
			from.final = json_bool(j);
		else if (str_is(key, "at"))
			from.at = read_span(j);
		else if (kind >= 0 || (kind = find_word(record_from_kinds, key)) < 0)
			json_fail(j, unknown_key);
		else if (kind == FROM_QUERY)
			from.query = read_query(j, depth + 1);
		else
			from.name = json_string(j);
	if (kind < 0 || !(from.sample >= 0 || from.sample == QUERY_UNSET))
		json_fail(j, "malformed source of rows");
	else
		from.kind = kind;
	return from;
}

static void read_join(struct json *j, struct query *q, int depth)
{
	struct join join = { 0 };
	struct str key;

	for (json_object(j); json_key(j, &key);)
		if (str_is(key, "left"))
			join.left = json_string(j);
		else if (str_is(key, "relationship"))
			join.relationship = json_string(j);
		else if (str_is(key, "right"))
			join.right = read_from(j, depth);
		else if (str_is(key, "type"))
			join.type = read_word(j, record_join_types);
		else if (str_is(key, "strictness"))
			join.strictness = read_word(j, record_join_strictnesses);
		else if (str_is(key, "on"))
			join.on = read_expr(j);
		else if (str_is(key, "at"))
			join.at = read_span(j);
		else
			json_fail(j, unknown_key);
	if (!join.right.name.len && !join.right.query)
		json_fail(j, "a join needs \"right\"");
	if (q->njoins == QUERY_MAX_JOINS)
		json_fail(j, "more joins than the limit of " TEXT(QUERY_MAX_JOINS));
	check_memory(j, !query_add_join(j->arena, q, &join));
}

/* An item of SELECT or ORDER BY: return its expression, and store its name and its one flag. */
static struct expr *read_item(struct json *j, struct str *name, const char *flag_key, bool *flag)
{
	struct expr *e = NULL;
	struct str key;

	for (json_object(j); json_key(j, &key);)
		if (name && str_is(key, "name"))
			*name = json_string(j);
		else if (str_is(key, "expr"))
			e = read_expr(j);
		else if (str_is(key, flag_key))
			*flag = json_bool(j);
		else
			json_fail(j, unknown_key);
	if (!e)
		json_fail(j, "an item needs \"expr\"");
	return e;
}

static void read_select(struct json *j, struct query *q)
{
	for (json_array(j); json_item(j);) {
		struct selected item = { 0 };

		item.expr = read_item(j, &item.name, "name_is_text", &item.name_is_text);
		check_memory(j, !query_add_select(j->arena, q, item.name, item.expr));
		if (!j->fault)
			q->select[q->nselect - 1] = item;
	}
}

static void read_order_by(struct json *j, struct query *q)
{
	for (json_array(j); json_item(j);) {
		bool descending = false;
		struct expr *e = read_item(j, NULL, "descending", &descending);

		check_memory(j, !query_add_order(j->arena, q, e, descending));
	}
}

static void read_clause(struct json *j, struct str key, struct query *q, int depth)
{
	if (str_is(key, "from"))
		q->from = read_from(j, depth);
	else if (str_is(key, "joins"))
		for (json_array(j); json_item(j);)
			read_join(j, q, depth);
	else if (str_is(key, "select"))
		read_select(j, q);
	else if (str_is(key, "array_join"))
		q->array_join = read_exprs(j);
	else if (str_is(key, "prewhere"))
		q->prewhere = read_expr(j);
	else if (str_is(key, "where"))
		q->where = read_expr(j);
	else if (str_is(key, "group_by"))
		q->group_by = read_exprs(j);
	else if (str_is(key, "having"))
		q->having = read_expr(j);
	else if (str_is(key, "order_by"))
		read_order_by(j, q);
	else if (str_is(key, "limit_by"))
		q->limit_by = read_exprs(j);
	else if (str_is(key, "limit_by_count"))
		q->limit_by_count = read_count(j);
	else if (str_is(key, "limit"))
		q->limit = read_count(j);
	else if (str_is(key, "offset"))
		q->offset = read_count(j);
	else if (str_is(key, "granularity"))
		q->granularity = read_count(j);
	else if (str_is(key, "totals"))
		q->totals = json_bool(j);
	else if (str_is(key, "settings"))
		for (json_object(j); json_key(j, &key);)
			check_memory(j, !query_set_setting(j->arena, q, key, json_string(j)));
	else if (str_is(key, "at"))
		q->at = read_span(j);
	else
		json_fail(j, unknown_key);
}

static struct query *read_clauses(struct json *j, int depth)
{
	struct query *q = query_new(j->arena, from_named(FROM_ENTITY, STR("")));
	struct str key;

	if (depth > RECORD_MAX_DEPTH)
		json_fail(j, "queries are nested deeper than the limit of " TEXT(RECORD_MAX_DEPTH));
	check_memory(j, q);
	if (!q)
		return NULL;
	for (json_object(j); json_key(j, &key);)
		read_clause(j, key, q, depth);
	return q;
}

static struct query *read_query(struct json *j, int depth)
{
	struct query *q = read_clauses(j, depth);

	if (q && (!q->nselect || (!q->from.name.len && !q->from.query)))
		json_fail(j, "a query needs \"from\" and \"select\"");
	return q;
}

static int finish(struct json *j, struct error *err)
{
	if (j->arena->failed)
		return error_oom(err);
	return json_finish(j, err);
}

struct query *record_read_query(struct arena *arena, struct str json, struct error *err)
{
	struct json j;
	struct query *q;

	json_init(&j, json, arena);
	q = read_query(&j, 1);
	return finish(&j, err) < 0 ? NULL : q;
}

void record_read_ids(struct json *j, struct ids *ids)
{
	for (json_array(j); json_item(j);) {
		uint64_t *id = ARENA_PUSH(j->arena, ids->items, ids->len);

		check_memory(j, id);
		if (id)
			*id = read_magnitude(j, NULL);
	}
}

static void read_scope(struct json *j, struct scope *scope)
{
	struct str key;

	for (json_object(j); json_key(j, &key);)
		if (str_is(key, "since"))
			scope->since = read_time(j);
		else if (str_is(key, "until"))
			scope->until = read_time(j);
		else if (str_is(key, "projects"))
			record_read_ids(j, &scope->projects);
		else if (str_is(key, "orgs"))
			record_read_ids(j, &scope->orgs);
		else if (str_is(key, "interval"))
			scope->interval = read_count(j);
		else
			json_fail(j, unknown_key);
	scope->has_time = scope->since || scope->until;
}

/* How many lines or columns precede the one whose number follows. */
static size_t read_before(struct json *j)
{
	int64_t number = read_count(j);

	return number ? (size_t)number - 1 : 0;
}

static void read_source(struct json *j, struct source *source)
{
	struct str key;

	for (json_object(j); json_key(j, &key);)
		if (str_is(key, "name"))
			source->name = arena_cstr(j->arena, json_string(j));
		else if (str_is(key, "line"))
			source->lines_before = read_before(j);
		else if (str_is(key, "column"))
			source->columns_before = read_before(j);
		else if (str_is(key, "text"))
			source->text = json_string(j);
		else
			json_fail(j, unknown_key);
}

static void read_member(struct json *j, struct str key, struct request *req)
{
	const struct request_field *field;

	if (str_is(key, "record"))
		read_word(j, (const char *const[]){ "query", NULL });
	else if (str_is(key, "language"))
		req->language = read_word(j, record_languages);
	else if (str_is(key, "command"))
		req->command = read_word(j, record_commands);
	else if (str_is(key, "strict"))
		req->strict = json_bool(j);
	else if (str_is(key, "scope"))
		read_scope(j, &req->scope);
	else if (str_is(key, "source"))
		read_source(j, &req->source);
	else if (str_is(key, "query"))
		req->query = req->command ? read_clauses(j, 1) : read_query(j, 1);
	else if ((field = request_field(key)))
		request_field_read(j, field, req);
	else
		json_fail(j, unknown_key);
}

int record_read_request(struct arena *arena, struct str json, struct request *req,
			struct error *err)
{
	struct json j;
	struct str key;
	int64_t version = 0;

	*req = (struct request){ .source.name = "query" };
	json_init(&j, json, arena);
	for (json_object(&j); json_key(&j, &key);)
		if (!str_is(key, "version"))
			read_member(&j, key, req);
		else if ((version = read_count(&j)) != RECORD_VERSION)
			json_fail(&j,
				  "this release reads records of version " TEXT(RECORD_VERSION));
	if (!version)
		json_fail(&j, "a record needs \"version\"");
	return finish(&j, err);
}
