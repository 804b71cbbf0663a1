/* A statement's settings, and the order in which nodes are tried. */
#include "clickhouse/client.h"

#include "base/number.h"
#include "base/time.h"
#include "clickhouse/node.h"

enum {
	SHUN_MS = 10000,
	DEFAULT_MAX_QUERY_SIZE = 256 << 10,
};

/* Each list ends in { 0 }. */
static const struct ch_setting always[] = {
	{ "date_time_output_format", "iso" },
	{ "output_format_json_quote_64bit_integers", "0" },
	{ "output_format_json_quote_denormals", "1" },
	{ "output_format_json_escape_forward_slashes", "0" },
	{ "http_write_exception_in_output_format", "0" },
	{ "implicit_select", "0" },
	{ 0 },
};

static const struct ch_setting reading[] = {
	{ "readonly", "2" },
	{ "cancel_http_readonly_queries_on_client_close", "1" },
	{ 0 },
};

static const struct ch_setting writing[] = {
	{ "async_insert", "0" },
	{ "distributed_foreground_insert", "1" },
	{ "max_partitions_per_insert_block", "0" },
	{ 0 },
};

/* A token stands for a block's number, not its rows, so no try may cut the rows differently. */
static const struct ch_setting exactly_once[] = {
	{ "insert_deduplicate", "1" },
	{ "deduplicate_blocks_in_dependent_materialized_views", "1" },
	{ "min_insert_block_size_rows", "1000000000" },
	{ "min_insert_block_size_bytes", "1000000000000" },
	{ 0 },
};

static void add_escaped(struct buf *url, const char *text)
{
	while (*text) {
		size_t len = 0;

		while (ascii_is_word(text[len]) || text[len] == '-' || text[len] == '.')
			len++;
		buf_add(url, text, len);
		text += len;
		if (*text) {
			buf_addc(url, '%');
			buf_add_hex(url, text++, 1);
		}
	}
}

void ch_add_parameter(struct buf *url, const char *name, const char *value)
{
	if (url->len)
		buf_addc(url, '&');
	add_escaped(url, name);
	buf_addc(url, '=');
	add_escaped(url, value);
}

/* Add a parameter that has a value, unless the request sets it itself. */
static void add_default(struct buf *url, const struct ch_request *request, const char *name,
			const char *value)
{
	for (size_t i = 0; i < request->nsettings; i++)
		if (!strcmp(request->settings[i].name, name))
			return;
	if (value)
		ch_add_parameter(url, name, value);
}

static void add_defaults(struct buf *url, const struct ch_request *request,
			 const struct ch_setting *list)
{
	for (; list->name; list++)
		add_default(url, request, list->name, list->value);
}

static void add_parameters(struct buf *url, const struct ch *ch, const struct ch_request *request)
{
	add_default(url, request, "database", ch_database(ch));
	add_default(url, request, "default_format", request->format);
	add_defaults(url, request, always);
	add_defaults(url, request, ch->role == CH_READER ? reading : writing);
	if (request->token) {
		add_defaults(url, request, exactly_once);
		ch_add_parameter(url, "insert_deduplication_token", request->token);
	} else if (ch->role == CH_WRITER) {
		add_default(url, request, "insert_deduplicate", "0");
	}
	if (request->consistent)
		add_default(url, request, "load_balancing", "in_order");
	if (request->data)
		ch_add_parameter(url, "query", request->sql);
	else if (strlen(request->sql) >= DEFAULT_MAX_QUERY_SIZE)
		add_default(url, request, "max_query_size", "1000000000");
	/*
	 * What fits in this buffer comes in one chunk.  We never send wait_end_of_query: it keeps
	 * the rest in a file, and when the disk is full, ends the output there as if it were whole.
	 */
	add_default(url, request, "http_response_buffer_size",
		    request->write && !request->at_once ? "65536" : "8388608");
	for (size_t i = 0; i < request->nsettings; i++)
		ch_add_parameter(url, request->settings[i].name, request->settings[i].value);
}

/*
 * Readers take turns.  Writers and consistent readers prefer the first node, so that they see what
 * was written.  All pass over nodes that failed a moment ago, unless every node did.
 */
static size_t first_choice(struct ch *ch, const struct ch_request *request)
{
	size_t first = ch->role == CH_READER && !request->consistent ? ch->turn++ : 0;
	int64_t now = monotonic_ms();

	for (size_t i = 0; i < ch->count; i++)
		if (ch->nodes[(first + i) % ch->count].shunned_until <= now)
			return first + i;
	return first;
}

static int try_nodes(struct ch *ch, const struct ch_attempt *plan, struct error *err)
{
	struct buf *into = plan->request->into;
	size_t first = first_choice(ch, plan->request), kept = into ? into->len : 0;

	for (size_t i = 0; i < ch->count; i++) {
		struct ch_node *node = &ch->nodes[(first + i) % ch->count];
		struct ch_attempt attempt = *plan;

		if (ch_node_adapt(node, &attempt, err) == 0) {
			if (i)
				error_clear(err);
			return 0;
		}
		if (into)
			into->len = kept;
		/* A node that hangs uses up this statement's time, but need not the next's. */
		if (attempt.node_at_fault || attempt.reply->failure == CH_TIMEOUT)
			node->shunned_until = monotonic_ms() + SHUN_MS;
		if (!attempt.node_at_fault || attempt.delivered ||
		    (attempt.sent && !attempt.repeatable))
			break;
	}
	return -1;
}

int ch_run(struct ch *ch, const struct ch_request *request, struct ch_reply *reply,
	   struct error *err)
{
	struct buf url = BUF_INIT;
	struct ch_reply unwanted;
	struct ch_attempt attempt = {
		.request = request,
		.role = ch->role,
		.deadline = request->timeout_ms ? monotonic_ms() + request->timeout_ms : 0,
		.repeatable = ch->role == CH_READER || request->token || request->repeatable,
		.reply = reply ? reply : &unwanted,
	};
	int result;

	add_parameters(&url, ch, request);
	attempt.parameters = buf_cstr(&url);
	if (url.failed) {
		*attempt.reply = (struct ch_reply){ CH_OK };
		result = ch_fail(&attempt, CH_TRANSIENT, err, "out of memory");
	} else {
		result = try_nodes(ch, &attempt, err);
	}
	buf_release(&url);
	return result;
}

int ch_exec(struct ch *ch, const char *sql, struct error *err)
{
	return ch_run(ch, &(struct ch_request){ .sql = sql }, NULL, err);
}

int ch_query(struct ch *ch, const char *sql, const char *format, struct buf *out, struct error *err)
{
	struct ch_request request = {
		.sql = sql, .format = format, .into = out, .repeatable = true
	};

	return ch_run(ch, &request, NULL, err);
}

int ch_query_u64(struct ch *ch, const char *sql, uint64_t *value, struct error *err)
{
	struct buf out = BUF_INIT;
	int result = ch_query(ch, sql, NULL, &out, err);

	if (!result && !parse_u64(str_trim(buf_str(&out)), value))
		result = error_set(err, ST_SERVICE, "%s gave no number for: %s", ch_name(ch), sql);
	buf_release(&out);
	return result;
}

const char *ch_name(const struct ch *ch)
{
	return ch->nodes->name;
}

const char *ch_database(const struct ch *ch)
{
	return ch->nodes->access->database;
}
