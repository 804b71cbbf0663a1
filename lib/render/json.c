/* Rows as JSON objects: in the API's response, or one a line. */
#include "base/json_write.h"
#include "base/word.h"
#include "render/format.h"

struct objects {
	struct str *keys; /* what precedes each cell: {"first": or ,"other": */
	size_t size; /* of all the keys */
	bool closed; /* the array of rows has ended */
};

static int make_keys(struct render *r, struct error *err)
{
	struct objects *o = r->state;

	o->keys = ARENA_ARRAY(r->arena, struct str, r->ncolumns + 1);
	if (!o->keys)
		return error_oom(err);
	for (size_t i = 0; i < r->ncolumns; i++) {
		r->text.len = 0;
		buf_addc(&r->text, i ? ',' : '{');
		json_put_key_str(&r->text, r->columns[i].name);
		o->keys[i] = arena_str(r->arena, buf_str(&r->text));
		o->size += r->text.len;
	}
	return 0;
}

static void add_object(struct render *r, const struct str *cells)
{
	const struct objects *o = r->state;
	size_t size = o->size + 1;
	char *to;

	for (size_t i = 0; i < r->ncolumns; i++)
		size += cells[i].len;
	to = buf_reserve(&r->out, size);
	if (!to)
		return;
	for (size_t i = 0; i < r->ncolumns; i++) {
		struct str key = o->keys[i], cell = cells[i];

		word_copy(to, key);
		word_copy(to + key.len, cell);
		to += key.len + cell.len;
	}
	*to = '}';
	r->out.len += size;
}

static int add_line(struct render *r, const struct str *cells, struct error *err)
{
	(void)err;
	add_object(r, cells);
	buf_addc(&r->out, '\n');
	return 0;
}

const struct format_ops jsonl_ops = { sizeof(struct objects), make_keys, add_line, add_line };

static int begin(struct render *r, struct error *err)
{
	buf_adds(&r->out, "{\"data\":[");
	return make_keys(r, err);
}

static int add_row(struct render *r, const struct str *cells, struct error *err)
{
	(void)err;
	if (r->rows)
		buf_addc(&r->out, ',');
	add_object(r, cells);
	return 0;
}

static int end(struct render *r, struct error *err)
{
	struct objects *o = r->state;

	(void)err;
	if (!o->closed) {
		buf_adds(&r->out, "],\"meta\":");
		buf_add_str(&r->out, r->meta);
	}
	o->closed = true;
	return 0;
}

static int add_totals(struct render *r, const struct str *cells, struct error *err)
{
	end(r, err);
	buf_adds(&r->out, ",\"totals\":");
	add_object(r, cells);
	return 0;
}

const struct format_ops json_ops = { sizeof(struct objects), begin, add_row, add_totals, end };
