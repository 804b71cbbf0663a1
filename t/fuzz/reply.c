/*
 * What ClickHouse answers.  An input that starts with CREATE describes a table.  In any other, the
 * first line has a character for each column, a star if it is grouped, and the rest is a result.
 * Every format must show that the same, whatever the pieces in which it comes.
 */
#include "fuzz.h"
#include "migrate/shape.h"
#include "render/render.h"
#include "run/decode.h"

static struct output outputs[8];
static size_t noutputs;

void fuzz_setup(void)
{
}

static int collect(void *out, struct str bytes, struct error *unused)
{
	(void)unused;
	buf_add_str(out, bytes);
	return 0;
}

/* Its pointer is NULL if the result is refused. */
static struct str shown(struct str result, enum format format, size_t piece)
{
	struct render_options options = { format, result.len % 3 * 40, result.len & 1, collect,
					  scratch() };
	struct decoder decoder = { &arena, outputs, noutputs, render_open(&arena, &options, &err) };
	bool failed = false;

	for (size_t len; result.len && !failed; result = str_after(result, len)) {
		len = piece < result.len ? piece : result.len;
		failed = decoder_feed(&decoder, (struct str){ result.p, len }, &err);
	}
	failed = failed || decoder_finish(&decoder, &err) || render_finish(decoder.sink, &err);
	decoder_release(&decoder);
	render_release(decoder.sink);
	return failed ? (struct str){ 0 } : keep(options.arg);
}

void fuzz_one(struct str input)
{
	enum format format = input.len % (FORMAT_CHART + 1);
	struct str columns, whole, pieced;

	if (str_starts(input, "CREATE")) {
		REQUIRE(shape_parse(&arena, "t", arena_cstr(&arena, input)));
		return;
	}
	if (!str_split(&input, '\n', &columns) || !input.p || columns.len > ARRAY_SIZE(outputs))
		return;
	for (noutputs = 0; noutputs < columns.len; noutputs++)
		outputs[noutputs] =
			(struct output){ { columns.p + noutputs, 1 }, columns.p[noutputs] == '*' };
	whole = shown(input, format, SIZE_MAX);
	pieced = shown(input, format, 7);
	REQUIRE(!whole.p == !pieced.p && (!whole.p || str_eq(whole, pieced)));
}
