#include "run/decode.h"

#include "base/json_read.h"
#include "base/json_write.h"
#include "base/map.h"
#include "base/number.h"
#include "run/cell.h"

struct field {
	struct str type;
	const struct cell_shape *shape;
	size_t start, len; /* of its cell in the current row */
};

static int malformed(struct error *err)
{
	return error_set(err, ST_SERVICE, "ClickHouse sent a result that is not " DECODE_FORMAT);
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

static int read_fields(struct decoder *d, struct json *j, struct error *err)
{
	struct str key;

	for (json_array(j); json_item(j);) {
		struct field *field = ARENA_PUSH(d->arena, d->fields, d->nfields);

		if (!field)
			return error_oom(err);
		for (json_object(j); json_key(j, &key);)
			if (str_is(key, "type"))
				field->type = reported_type(d->arena, json_string(j));
			else
				json_skip(j);
		if (!field->type.p)
			return d->arena->failed ? error_oom(err) : malformed(err);
		field->shape = cell_shape_parse(d->arena, field->type);
		if (!field->shape)
			return error_oom(err);
	}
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
		*column = (struct result_column){ o->name, d->fields[i].type,
						  cell_shape_kind(d->fields[i].shape), o->grouped };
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

/* Fill d->cells from the values at p: "1, 2, 3]". */
static int read_cells(struct decoder *d, const char *p, struct error *err)
{
	d->row.len = 0;
	for (struct field *field = d->fields; field < d->fields + d->nfields; field++) {
		if (field > d->fields && *p++ != ',')
			return malformed(err);
		field->start = d->row.len;
		p = cell_add(&d->row, field->shape, p + (*p == ' '));
		if (!p)
			return malformed(err);
		field->len = d->row.len - field->start;
	}
	if (!d->fields || *p != ']')
		return malformed(err);
	for (size_t i = 0; i < d->header.count; i++) {
		const struct field *field = &d->fields[d->sources[i]];

		d->cells[i] = (struct str){ d->row.data + field->start, field->len };
	}
	return buf_check(&d->row, err);
}

static int read_line(struct decoder *d, struct str line, struct error *err)
{
	static const char row[] = "{\"row\":[", totals[] = "{\"totals\":[";

	if (str_starts(line, row)) {
		d->stats.rows++;
		if (read_cells(d, line.p + strlen(row), err) < 0)
			return -1;
		return d->sink->row(d->sink, d->cells, err);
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
	struct buf *input = &d->input;
	size_t searched = input->len, done = 0;
	const char *newline;
	char *padding;

	buf_add_str(input, piece);
	padding = buf_reserve(input, CELL_PADDING);
	if (!padding || input->failed)
		return error_oom(err);
	memset(padding, 0, CELL_PADDING);
	while ((newline = memchr(input->data + searched, '\n', input->len - searched))) {
		size_t end = (size_t)(newline - input->data);

		if (read_line(d, (struct str){ input->data + done, end - done }, err) < 0)
			return -1;
		done = searched = end + 1;
	}
	if (done)
		buf_consume(input, done);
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
	return read_cells(d, d->totals.data, err) < 0 ? -1
						      : d->sink->totals(d->sink, d->cells, err);
}

void decoder_release(struct decoder *d)
{
	buf_release(&d->input);
	buf_release(&d->row);
	buf_release(&d->totals);
}
