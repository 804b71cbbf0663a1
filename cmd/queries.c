#include "queries.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include "base/json_read.h"
#include "base/utf8.h"
#include "lang/split.h"
#include "query-options.h"
#include "query/record.h"

/* A record is up to twenty times as long as its query. */
enum { READ_SIZE = 64 << 10, LONGEST_RECORD = 128 << 20 };

bool queries_unparsed;

struct reader {
	query_input_fn *fn;
	void *ctx;
	struct request defaults;
	struct arena arena;
	struct source next; /* the input not yet handled, and its place */
	struct splitter splitter;
	bool stopped;
};

static void advance(struct source *src, size_t len)
{
	const char *p = src->text.p, *end = p + len, *newline;

	for (; p < end && (newline = memchr(p, '\n', (size_t)(end - p))); p = newline + 1) {
		src->lines_before++;
		src->columns_before = 0;
	}
	src->text = str_after(src->text, len);
	if (!str_starts(src->text, "\n")) /* else nobody will ask */
		src->columns_before +=
			utf8_length(str_skip_bom((struct str){ p, (size_t)(end - p) }));
}

static int parse(struct reader *r, struct request *req, struct error *err)
{
	return queries_unparsed ? 0 : query_options_parse(&r->arena, req, err);
}

/* Line ends reach the result through strings and names, so they must not depend on the editor. */
static struct str without_cr(struct arena *arena, struct str text)
{
	char *copy = memchr(text.p, '\r', text.len) ? arena_bytes(arena, text.len) : NULL;
	size_t len = 0;

	for (size_t i = 0; copy && i < text.len; i++)
		if (text.p[i] != '\r')
			copy[len++] = text.p[i];
		else if (i + 1 == text.len || text.p[i + 1] != '\n')
			copy[len++] = '\n';
	return copy ? (struct str){ copy, len } : text;
}

static int take_text(struct reader *r, const struct source *item, struct query_input *in,
		     struct error *err)
{
	in->request = r->defaults;
	in->request.source = *item;
	in->request.source.text = without_cr(&r->arena, str_trim(item->text));
	in->source = &in->request.source;
	return parse(r, &in->request, err);
}

enum json_item { ITEM_SNQL_BODY, ITEM_MQL_BODY, ITEM_QUERY, ITEM_PLAN };

/* A fault is left for the item's own reader to report. */
static enum json_item classify(struct arena *arena, struct str text)
{
	enum json_item item = ITEM_SNQL_BODY;
	struct json j;
	struct str key;

	if (!memmem(text.p, text.len, "\"record\"", 8) &&
	    !memmem(text.p, text.len, "\"mql_context\"", 13))
		return item;
	json_init(&j, text, arena);
	for (json_object(&j); json_key(&j, &key); json_skip(&j))
		if (str_is(key, "record"))
			return str_is(json_string(&j), "plan") ? ITEM_PLAN : ITEM_QUERY;
		else if (str_is(key, "mql_context"))
			item = ITEM_MQL_BODY;
	return item;
}

/* Positions in a body's query count from the start of that string, so its name holds the line. */
static const char *name_body(struct arena *arena, const struct source *item)
{
	struct buf name = BUF_INIT;
	const char *copy;

	buf_adds(&name, item->name);
	buf_addc(&name, ':');
	buf_add_u64(&name, item->lines_before + 1);
	buf_adds(&name, ": query");
	copy = name.failed ? NULL : arena_cstr(arena, buf_str(&name));
	buf_release(&name);
	return copy ? copy : item->name;
}

static int take_body(struct reader *r, const struct source *item, enum language language,
		     struct query_input *in, struct error *err)
{
	if (request_read(&r->arena, item->text, language, &in->request, err) < 0)
		return -1;
	in->request.source.name = name_body(&r->arena, item);
	in->source = &in->request.source;
	query_options_apply(&in->request);
	return parse(r, &in->request, err);
}

static int take_record(struct reader *r, const struct source *item, struct query_input *in,
		       struct error *err)
{
	struct request *req = &in->request;

	if (record_read_request(&r->arena, item->text, req, err) < 0)
		return -1;
	in->source = &req->source;
	query_options_apply(req);
	if (req->query && (req->strict || !r->defaults.strict || req->language == LANGUAGE_MQL))
		return 0;
	req->strict |= r->defaults.strict;
	return parse(r, req, err);
}

static int take_item(struct reader *r, const struct source *item, struct query_input *in,
		     struct error *err)
{
	if (*item->text.p != '{')
		return take_text(r, item, in, err);
	switch (classify(&r->arena, item->text)) {
	case ITEM_SNQL_BODY:
		return take_body(r, item, r->defaults.language, in, err);
	case ITEM_MQL_BODY:
		return take_body(r, item, LANGUAGE_MQL, in, err);
	case ITEM_QUERY:
		return take_record(r, item, in, err);
	default:
		in->plan = item->text;
		return 0;
	}
}

static void handle_item(struct reader *r, size_t len)
{
	struct source item = r->next;
	struct query_input in = { .source = &item };
	struct error err;

	error_clear(&err);
	item.text.len = len;
	if (take_item(r, &item, &in, &err) < 0 || r->fn(r->ctx, &r->arena, &in, &err) < 0) {
		/* Say at least which query it was. */
		if (err.status == ST_REJECTED && !err.at.start && !err.at.len)
			err.at.len = 1;
		cli_report(in.source, &err);
		r->stopped = err.status != ST_REJECTED;
	}
	arena_reset(&r->arena);
}

/* Handle the items that are whole, and leave the rest in r->next. */
static void handle_items(struct reader *r, bool ended)
{
	while (!r->stopped) {
		bool undecided;
		size_t len;

		advance(&r->next, split_gap(r->next.text, ended, &undecided));
		if (undecided || !r->next.text.len ||
		    !(len = split_item(&r->splitter, r->next.text, ended)))
			return;
		handle_item(r, len);
		advance(&r->next, len);
		r->splitter = (struct splitter){ r->defaults.language };
	}
}

static int read_stream(struct reader *r, int fd, struct buf *input, struct error *err)
{
	ssize_t got = 1;

	while (got && !r->stopped) {
		size_t room = READ_SIZE + input->len;
		char *to = buf_reserve(input, room);

		if (!to)
			return error_oom(err);
		fflush(stdout);
		got = read(fd, to, room);
		if (got < 0 && errno != EINTR)
			return error_errno(err, "cannot read %s", r->next.name);
		input->len += got > 0 ? (size_t)got : 0;
		r->next.text = buf_str(input);
		handle_items(r, !got);
		buf_consume(input, input->len - r->next.text.len);
		if (input->len >
		    (str_starts(buf_str(input), "{") ? LONGEST_RECORD : REQUEST_MAX_TEXT))
			return error_set(err, ST_REJECTED,
					 "%s:%zu: query is longer than the limit of %d MiB",
					 r->next.name, r->next.lines_before + 1,
					 REQUEST_MAX_TEXT >> 20);
	}
	return 0;
}

static void read_file(struct reader *r, const char *path)
{
	bool is_stdin = !strcmp(path, "-");
	int fd = is_stdin ? STDIN_FILENO : open(path, O_RDONLY | O_CLOEXEC);
	struct buf input = BUF_INIT;
	struct error err = ERROR_INIT;

	r->next = (struct source){ .name = is_stdin ? "<stdin>" : path };
	r->splitter = (struct splitter){ r->defaults.language };
	if (fd < 0)
		error_errno(&err, "cannot open %s", path);
	if (fd < 0 || read_stream(r, fd, &input, &err) < 0)
		cli_report(NULL, &err);
	if (fd >= 0 && !is_stdin)
		close(fd);
	buf_release(&input);
}

void queries_read_files(struct cli_list files, query_input_fn *fn, void *ctx)
{
	struct reader r = { fn, ctx, query_options_request() };

	if (!files.count)
		read_file(&r, "-");
	for (size_t i = 0; i < files.count && !r.stopped; i++)
		read_file(&r, files.items[i]);
	arena_release(&r.arena);
}

void queries_read_text(const char *name, struct str text, query_input_fn *fn, void *ctx)
{
	struct reader r = { fn, ctx, query_options_request(), .next = { name, text } };
	bool undecided;

	if (split_gap(text, true, &undecided) == text.len)
		cli_usage("the query is empty");
	r.splitter.language = r.defaults.language;
	handle_items(&r, true);
	arena_release(&r.arena);
}
