#include "lang/mql.h"
#include "lang/snql.h"
#include "lang/sql.h"
#include "queries.h"
#include "query/record.h"

static const struct cli_tool tool = {
	.name = "snql-parse",
	.usage = "[options] [file...]",
	.summary =
		"Parse SnQL, MQL or SQL queries, or Sentry's request bodies, into query records.",
	.example = "snql-parse top.snql | snql-plan",
	.options =
		(const struct cli_option[]){
			{ "format", .help = "print the queries as tidy text instead",
			  .flag = &queries_unparsed },
			{ .more = queries_options },
			{ 0 },
		},
};

static int add_text(struct buf *out, struct arena *arena, const struct request *req,
		    struct error *err)
{
	unsigned flags = req->strict ? SNQL_STRICT : 0;
	struct query *q = req->query;
	enum command command;
	struct mql *mql;

	if (req->language == LANGUAGE_MQL) {
		if (!(mql = mql_parse(arena, req->source.text, req->strict, err)))
			return -1;
		mql_print(out, mql);
	} else if (!req->strict && sql_starts(req->source.text)) {
		if (!(q = sql_parse(arena, req->source.text, &command, err)))
			return -1;
		if (command == COMMAND_QUERY)
			snql_print(out, q, SNQL_LINES);
		else
			buf_add_str(out, req->source.text);
	} else {
		if (!q && !(q = snql_parse(arena, req->source.text, flags, err)))
			return -1;
		snql_print(out, q, flags | SNQL_LINES | SNQL_AS_WRITTEN);
	}
	buf_addc(out, ';');
	return 0;
}

static int write_query(void *ctx, struct arena *arena, struct query_input *in, struct error *err)
{
	struct buf *out = ctx;

	if (in->plan.len)
		return error_set(err, ST_REJECTED, "this is a plan, which only snuba-query reads");
	if (!queries_unparsed)
		record_write_request(out, &in->request);
	else if (add_text(out, arena, &in->request, err) < 0)
		return -1;
	buf_addc(out, '\n');
	return cli_write_buf(out, err);
}

int main(int argc, char **argv)
{
	struct buf out = BUF_INIT;

	queries_read_files(cli_parse(&tool, argc, argv), write_query, &out);
	buf_release(&out);
	return cli_finish(NULL);
}
