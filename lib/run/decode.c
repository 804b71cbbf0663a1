#include "run/decode.h"

#include "base/json_read.h"
#include "base/json_write.h"
#include "base/map.h"
#include "base/number.h"
#include "run/cell.h"
#include "run/literal.h"

struct field {
	struct str type;
	const struct cell_shape *shape;
	enum cell_kind kind;
	struct str cell; /* in the current row; if it was spelled anew, p is NULL, and it is */
	size_t start; /* here in the decoder's row */
};

static int malformed(struct error *err)
{
	return error_set(err, ST_SERVICE, "ClickHouse sent a malformed result");
}

/* A copy of a type, less the zone that keeps our columns in UTC on a server that is not. */
static struct str reported_type(struct arena *arena, struct str type)
{
	static const char *const zones[] = { "('Zulu')", ", 'Zulu'" };
	char *copy = arena_cstr(arena, type), *at;

	for (size_t i = 0; copy && i < ARRAY_SIZE(zones); i++)
		for (at = copy; (at = strstr(at, zones[i]));)
			memmove(at, at + strlen(zones[i]), strlen(at + strlen(zones[i])) + 1);
	return str_from(copy);
}

static int add_field(struct decoder *d, struct str type, struct error *err)
{
	struct field *field = ARENA_PUSH(d->arena, d->fields, d->nfields);

	if (field && (field->type = reported_type(d->arena, type)).p)
		field->shape = cell_shape_parse(d->arena, field->type);
	if (!field || !field->shape)
		return error_oom(err);
	field->kind = cell_shape_kind(field->shape);
	return 0;
}

static int read_fields(struct decoder *d, struct json *j, struct error *err)
{
	struct str key;

	for (json_array(j); json_item(j);)
		for (json_object(j); json_key(j, &key);)
			if (!str_is(key, "type"))
				json_skip(j);
			else if (add_field(d, json_string(j), err) < 0)
				return -1;
	return j->fault ? malformed(err) : 0;
}

static void add_meta(struct buf *meta, const struct result_column *column)
{
	json_put_open(meta, '{');
	json_put_key(meta, "name");
	json_put_str(meta, column->name);
	json_put_key(meta, "type");
	json_put_str(meta, column->type);
	buf_addc(meta, '}');
}

static int make_header(struct decoder *d, struct error *err)
{
	struct result_column *columns = ARENA_ARRAY(d->arena, struct result_column, d->noutputs);
	struct buf *meta = &d->row;
	struct map by_name = { 0 };

	d->sources = ARENA_ARRAY(d->arena, size_t, d->noutputs);
	d->cells = ARENA_ARRAY(d->arena, struct str, d->noutputs);
	if (d->nfields != d->noutputs)
		return error_set(err, ST_SERVICE, "ClickHouse sent %zu columns in place of %zu",
				 d->nfields, d->noutputs);
	buf_addc(meta, '[');
	for (size_t i = 0; i < d->nfields; i++) {
		const struct output *o = &d->outputs[i];
		void **slot = map_slot(&by_name, d->arena, o->name);
		struct result_column *column;

		if (!slot || !columns || !d->sources || !d->cells)
			return error_oom(err);
		if (!*slot)
			*slot = &columns[d->header.count++];
		column = *slot;
		*column = (struct result_column){ o->name, d->fields[i].type, d->fields[i].kind,
						  o->grouped };
		d->sources[column - columns] = i;
		add_meta(meta, column);
	}
	buf_addc(meta, ']');
	d->header.columns = columns;
	d->header.meta = arena_str(d->arena, buf_str(meta));
	d->stats.columns = d->header.count;
	if (meta->failed || !d->header.meta.p)
		return error_oom(err);
	return d->sink->header(d->sink, &d->header, err);
}

static void read_progress(struct decoder *d, struct json *j)
{
	struct str key;

	for (json_object(j); json_key(j, &key);)
		if (str_is(key, "read_rows"))
			parse_u64(json_string(j), &d->stats.read_rows);
		else if (str_is(key, "read_bytes"))
			parse_u64(json_string(j), &d->stats.read_bytes);
		else
			json_skip(j);
}

/* Any line but a row. */
static int read_other(struct decoder *d, struct str line, struct error *err)
{
	struct json j;
	struct str key;

	json_init(&j, line, d->arena);
	if (!json_object(&j) || !json_key(&j, &key))
		return malformed(err);
	if (str_is(key, "meta") && !d->fields)
		return read_fields(d, &j, err) < 0 ? -1 : make_header(d, err);
	if (str_is(key, "progress"))
		read_progress(d, &j);
	return 0;
}

/* The second line of literals. */
static int read_types(struct decoder *d, struct str line, struct error *err)
{
	struct json j;

	d->json.len = 0;
	if (!literal_add_json(&d->json, line.p))
		return malformed(err);
	json_init(&j, buf_str(&d->json), d->arena);
	for (json_array(&j); json_item(&j);) {
		if (add_field(d, json_string(&j), err) < 0)
			return -1;
		d->wants_json |= literal_is_unclear(d->fields[d->nfields - 1].type.p);
	}
	if (buf_check(&d->json, err) < 0)
		return -1;
	return j.fault || d->wants_json ? malformed(err) : make_header(d, err);
}

/* These three set a field's cell from the value at p, and return the value's end, or NULL. */
static const char *spell(struct decoder *d, struct field *field, const char *p)
{
	field->start = d->row.len;
	p = cell_add(&d->row, field->shape, p);
	field->cell = (struct str){ NULL, d->row.len - field->start };
	return p;
}

static inline const char *read_json(struct decoder *d, struct field *field, const char *p)
{
	const char *end = cell_pass(field->shape, p);

	if (!end)
		return spell(d, field, p);
	field->cell = (struct str){ p, (size_t)(end - p) };
	return end;
}

static inline const char *read_literal(struct decoder *d, struct field *field, const char *p)
{
	const char *end;

	if (ascii_is_digit(*p))
		return read_json(d, field, p);
	if ((end = literal_requote((char *)p))) { /* it lies in our own copy of the input */
		field->cell = (struct str){ p, (size_t)(end - p) };
		return field->kind == CELL_OTHER ? end : spell(d, field, p);
	}
	d->json.len = 0;
	end = literal_add_json(&d->json, p);
	buf_addc(&d->json, '\n');
	buf_fill(&d->json, 0, CELL_PADDING);
	return end && !d->json.failed && spell(d, field, d->json.data) ? end : NULL;
}

/* Fill d->cells from the values at p: "1, 2, 3]".  Return their end, after the bracket, or NULL. */
static const char *read_cells(struct decoder *d, const char *p, bool literals)
{
	d->row.len = 0;
	for (size_t i = 0; i < d->nfields; i++) {
		if (i && *p++ != ',')
			return NULL;
		p = literals ? read_literal(d, &d->fields[i], p)
			     : read_json(d, &d->fields[i], p + (*p == ' '));
		if (!p)
			return NULL;
	}
	for (size_t i = 0; i < d->header.count; i++) {
		const struct field *field = &d->fields[d->sources[i]];

		d->cells[i].p = field->cell.p ? field->cell.p : buf_str(&d->row).p + field->start;
		d->cells[i].len = field->cell.len;
	}
	return d->fields && *p == ']' && !d->row.failed ? p + 1 : NULL;
}

static int bad_cells(const struct decoder *d, struct error *err)
{
	return d->row.failed || d->json.failed ? error_oom(err) : malformed(err);
}

static int read_row(struct decoder *d, struct str *lines, const char *values, bool literals,
		    struct error *err)
{
	const char *end = read_cells(d, values, literals);

	if (!end || (!literals && *end++ != '}') || *end != '\n')
		return bad_cells(d, err);
	*lines = str_after(*lines, (size_t)(end + 1 - lines->p));
	d->stats.rows++;
	return d->sink->row(d->sink, d->cells, err);
}

/* Take the first of some whole lines. */
static int read_line(struct decoder *d, struct str *lines, struct error *err)
{
	static const char row[] = "{\"row\":[", totals[] = "{\"totals\":[";
	struct str line;

	if (*lines->p == '[' && d->fields)
		return read_row(d, lines, lines->p + 1, true, err);
	if (str_starts(*lines, row))
		return read_row(d, lines, lines->p + strlen(row), false, err);
	str_split(lines, '\n', &line);
	if (*line.p == '[' && d->has_names)
		return read_types(d, line, err);
	if (*line.p == '[') {
		d->has_names = true;
		return 0;
	}
	/* With no rows, ClickHouse 25.8 sends the totals before the columns, so they wait. */
	if (str_starts(line, totals)) {
		buf_add(&d->totals, line.p + strlen(totals), line.len - strlen(totals) + 1);
		buf_fill(&d->totals, 0, CELL_PADDING);
		return buf_check(&d->totals, err);
	}
	return line.len ? read_other(d, line, err) : 0;
}

static int feed_slice(struct decoder *d, struct str piece, struct error *err)
{
	const char *newline = piece.len ? memrchr(piece.p, '\n', piece.len) : NULL;
	size_t whole = newline ? d->input.len + (size_t)(newline + 1 - piece.p) : 0;
	char *padding;

	buf_add_str(&d->input, piece);
	padding = buf_reserve(&d->input, CELL_PADDING);
	if (!padding || d->input.failed)
		return error_oom(err);
	memset(padding, 0, CELL_PADDING);
	for (struct str lines = { d->input.data, whole }; lines.len;)
		if (read_line(d, &lines, err) < 0)
			return -1;
	if (whole)
		buf_consume(&d->input, whole);
	return 0;
}

/* A slice at a time, so that the copy stays small, and in the processor's cache. */
int decoder_feed(struct decoder *d, struct str piece, struct error *err)
{
	enum { SLICE = 12 << 10 };

	for (; piece.len > SLICE; piece = str_after(piece, SLICE))
		if (feed_slice(d, (struct str){ piece.p, SLICE }, err) < 0)
			return -1;
	return feed_slice(d, piece, err);
}

int decoder_finish(struct decoder *d, struct error *err)
{
	if (d->input.len || !d->fields)
		return malformed(err);
	if (!d->totals.len)
		return 0;
	if (!read_cells(d, d->totals.data, false))
		return bad_cells(d, err);
	return d->sink->totals(d->sink, d->cells, err);
}

void decoder_release(struct decoder *d)
{
	buf_release(&d->input);
	buf_release(&d->row);
	buf_release(&d->totals);
	buf_release(&d->json);
}
