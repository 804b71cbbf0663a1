/*
 * A libFuzzer target for the readers of query input.  The first byte picks the reader.
 * Whatever is accepted must also survive printing and the record form.  See t/fuzz/run.
 */
#include <stdio.h>
#include <stdlib.h>

#include "lang/lang.h"
#include "lang/mql.h"
#include "lang/snql.h"
#include "lang/split.h"
#include "query/record.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static struct arena arena;
static struct buf out;
static struct error err;

static void require(bool holds)
{
	if (holds)
		return;
	fprintf(stderr, "%s\n%s\n", buf_cstr(&out), err.message);
	abort();
}

static struct str taken(void)
{
	struct str text = arena_str(&arena, buf_str(&out));

	buf_reset(&out);
	return text;
}

static void check_record(const struct query *q)
{
	struct query *back;

	buf_reset(&out);
	record_write_query(&out, q);
	back = record_read_query(&arena, buf_str(&out), &err);
	require(back && query_same(q, back));
}

static void try_snql(struct str text, unsigned flags)
{
	struct query *q = snql_parse(&arena, text, flags, &err), *back;

	if (!q)
		return;
	snql_print(&out, q, flags | SNQL_AS_WRITTEN);
	back = snql_parse(&arena, buf_str(&out), flags, &err);
	require(back && query_same(q, back));
	check_record(q);
}

static void try_mql(struct str text, bool strict)
{
	struct mql *mql = mql_parse(&arena, text, strict, &err);
	struct mql_context context = { .dataset = STR("metrics"), .scope.interval = 60 };
	struct query *q;

	if (!mql)
		return;
	mql_print(&out, mql);
	text = taken();
	mql = mql_parse(&arena, text, strict, &err);
	if (mql)
		mql_print(&out, mql);
	require(mql && str_eq(text, buf_str(&out)));
	if ((q = mql_query(&arena, mql, &context, &err)))
		check_record(q);
}

static void try_json(struct str text)
{
	struct request req;

	for (enum language language = LANGUAGE_SNQL; language <= LANGUAGE_MQL; language++)
		if (!request_read(&arena, text, language, &req, &err) &&
		    !lang_parse(&arena, &req, &err))
			check_record(req.query);
	if (!record_read_request(&arena, text, &req, &err) && req.query) {
		snql_print(&out, req.query, 0);
		check_record(req.query);
	}
}

static void try_split(struct str text, enum language language)
{
	bool undecided;

	while ((text = str_after(text, split_gap(text, true, &undecided))).len) {
		size_t len = split_item(&(struct splitter){ language }, text, true);

		require(len && len <= text.len);
		text = str_after(text, len);
	}
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct str text = { (const char *)data + 1, size - 1 };

	if (!size)
		return 0;
	arena_reset(&arena);
	buf_reset(&out);
	if (*data == 's' || *data == 'S')
		try_snql(text, *data == 'S' ? SNQL_STRICT : 0);
	else if (*data == 'm' || *data == 'M')
		try_mql(text, *data == 'M');
	else
		try_json(text);
	try_split(text, *data == 'm' ? LANGUAGE_MQL : LANGUAGE_SNQL);
	return 0;
}
