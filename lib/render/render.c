#include "render/format.h"

enum { FLUSH_BYTES = 28 << 10 };

const char *const format_names[] = { "table", "csv", "tsv", "json", "jsonl", "chart", NULL };

static const struct format_ops *const formats[] = { &table_ops, &delimited_ops, &delimited_ops,
						    &json_ops,	&jsonl_ops,	&chart_ops };

static int write_beyond(struct render *r, size_t least, struct error *err)
{
	struct str bytes = buf_str(&r->out);

	if (r->out.failed || r->text.failed || r->scratch.failed || r->held.failed ||
	    r->arena->failed)
		return error_oom(err);
	if (bytes.len <= least)
		return 0;
	r->out.len = 0;
	return r->options.write(r->options.arg, bytes, err);
}

int render_flush(struct render *r, struct error *err)
{
	return write_beyond(r, FLUSH_BYTES, err);
}

static int on_header(struct result_sink *sink, const struct result_header *header,
		     struct error *err)
{
	struct render *r = (struct render *)sink;

	r->columns = header->columns;
	r->ncolumns = header->count;
	r->meta = header->meta;
	return r->ops->begin(r, err) < 0 ? -1 : render_flush(r, err);
}

static int on_row(struct result_sink *sink, const struct str *cells, struct error *err)
{
	struct render *r = (struct render *)sink;

	if (r->ops->row(r, cells, err) < 0)
		return -1;
	r->rows++;
	return render_flush(r, err);
}

static int on_totals(struct result_sink *sink, const struct str *cells, struct error *err)
{
	struct render *r = (struct render *)sink;

	return r->ops->totals(r, cells, err) < 0 ? -1 : render_flush(r, err);
}

struct result_sink *render_open(struct arena *arena, const struct render_options *options,
				struct error *err)
{
	const struct format_ops *ops = formats[options->format];
	struct render *r = ARENA_NEW(arena, struct render);
	void *state = arena_alloc(arena, 1, ops->state_size + 1);

	if (!r || !state) {
		error_oom(err);
		return NULL;
	}
	*r = (struct render){ .sink = { on_header, on_row, on_totals },
			      .ops = ops,
			      .options = *options,
			      .arena = arena,
			      .state = state };
	return &r->sink;
}

int render_finish(struct result_sink *sink, struct error *err)
{
	struct render *r = (struct render *)sink;

	if (r->ops->end && r->ops->end(r, err) < 0)
		return -1;
	return write_beyond(r, 0, err);
}

void render_release(struct result_sink *sink)
{
	struct render *r = (struct render *)sink;

	if (!r)
		return;
	buf_release(&r->out);
	buf_release(&r->text);
	buf_release(&r->scratch);
	buf_release(&r->held);
}
