#include "api/reply.h"

#include "api/routes.h"
#include "base/json_write.h"
#include "base/time.h"
#include "clickhouse/codes.h"

/* A page may load and fetch only our own files, and can turn no text into markup or script. */
#define CONTENT_POLICY \
	"default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; " \
	"connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; " \
	"require-trusted-types-for 'script'"

enum {
	SMALLEST_COMPRESSED = 1024,
	LARGEST_JOINED = 16 << 10,
	FILE_BLOCK = 16 << 10,
	LOGGED_A_SECOND = 10,
};

static void restart(struct exchange *x, unsigned status)
{
	x->status = status;
	spool_unref(x->head);
	x->head = NULL;
	buf_reset(&x->tail);
}

void reply_json(struct exchange *x, unsigned status, const char *json)
{
	restart(x, status);
	buf_adds(&x->tail, json);
	buf_addc(&x->tail, '\n');
}

void reply_end(struct exchange *x)
{
	x->status = MHD_HTTP_OK;
	buf_adds(&x->tail, "}\n");
}

void reply_ok(struct exchange *x, unsigned status)
{
	restart(x, status);
	x->content_type = "text/plain";
	buf_adds(&x->tail, "ok");
}

static void begin_error(struct exchange *x, unsigned status, const char *type,
			const struct error *err)
{
	struct buf *out = &x->tail;

	restart(x, status);
	buf_adds(out, "{\"error\":{");
	json_put_key(out, "type");
	json_put_cstr(out, type);
	json_put_key(out, "message");
	json_put_cstr(out, err->hint[0] ? arena_printf(&x->arena, "%s. %s", err->message, err->hint)
					: err->message);
	if (!strcmp(type, "clickhouse")) {
		json_put_key(out, "code");
		json_put_i64(out, err->code);
	}
	if (!strcmp(type, "schema"))
		json_put_raw(out, STR("\"path\":[],\"schema\":{}"));
	buf_addc(out, '}');
}

void reply_fail(struct exchange *x, unsigned status, const char *type, const char *format, ...)
{
	struct error err;
	va_list args;

	va_start(args, format);
	error_vset(&err, ST_REJECTED, format, args);
	va_end(args);
	begin_error(x, status, type, &err);
	buf_adds(&x->tail, "}\n");
}

static unsigned status_of(const char *type, int code)
{
	static const struct {
		const char *type;
		unsigned status;
	} statuses[] = {
		{ "dataset", MHD_HTTP_NOT_FOUND },
		{ "rate-limited", MHD_HTTP_TOO_MANY_REQUESTS },
		{ "too_many_ongoing_mutations", MHD_HTTP_SERVICE_UNAVAILABLE },
		{ "clickhouse", MHD_HTTP_INTERNAL_SERVER_ERROR },
		{ "unknown", MHD_HTTP_INTERNAL_SERVER_ERROR },
		{ "internal_server_error", MHD_HTTP_INTERNAL_SERVER_ERROR },
	};

	if (code == CH_ILLEGAL_TYPE_OF_ARGUMENT || code == CH_TYPE_MISMATCH ||
	    code == CH_MEMORY_LIMIT_EXCEEDED)
		return MHD_HTTP_BAD_REQUEST;
	for (size_t i = 0; i < ARRAY_SIZE(statuses); i++)
		if (!strcmp(type, statuses[i].type))
			return statuses[i].status;
	return MHD_HTTP_BAD_REQUEST;
}

/* An outage fails every request, and must not flood the log. */
static void log_failure(struct api *api, const struct error *err)
{
	int64_t second = monotonic_ms() / 1000;

	if (atomic_exchange(&api->logged_second, second) != second)
		api->logged = 0;
	if (api->logged++ < LOGGED_A_SECOND)
		report(&api->options.log, "%s", err->message);
}

void reply_begin_error(struct exchange *x, const struct error *err)
{
	const char *type = err->kind			? err->kind
			   : err->status == ST_REJECTED ? "invalid_query"
							: "internal_server_error";

	begin_error(x, status_of(type, err->code), type, err);
	if (err->status != ST_REJECTED && err->code != RUN_CANCELLED)
		log_failure(x->api, err);
}

void reply_error(struct exchange *x, const struct error *err)
{
	reply_begin_error(x, err);
	buf_adds(&x->tail, "}\n");
}

static size_t head_size(const struct exchange *x)
{
	return x->head ? spool_size(x->head) : 0;
}

static bool try_compression(struct exchange *x)
{
	struct spool *frame;
	struct error err;

	if (x->content_type || head_size(x) + x->tail.len < SMALLEST_COMPRESSED ||
	    !accepts_zstd(exchange_header(x, "Accept-Encoding")))
		return false;
	frame = compress_reply(&x->api->compressors, x->head, buf_str(&x->tail), &err);
	if (!frame) {
		log_failure(x->api, &err);
		return false;
	}
	restart(x, x->status);
	x->head = frame;
	return true;
}

static ssize_t read_body(void *arg, uint64_t offset, char *to, size_t room)
{
	const struct exchange *x = arg;
	size_t head = head_size(x), left = (offset < head ? head : head + x->tail.len) - offset;
	size_t len = left < room ? left : room;

	if (offset >= head)
		memcpy(to, x->tail.data + (offset - head), len);
	else if (spool_read(x->head, offset, to, len) < 0)
		return MHD_CONTENT_READER_END_WITH_ERROR;
	return (ssize_t)len;
}

/* libmicrohttpd sends a body in the packet of its headers only if it is in one piece. */
static struct MHD_Response *make_joined(struct exchange *x, const struct str *pieces, size_t count)
{
	struct buf body = BUF_INIT;

	if (count) {
		for (size_t i = 0; i < count; i++)
			buf_add_str(&body, pieces[i]);
		buf_add_str(&body, buf_str(&x->tail));
		restart(x, x->status);
		buf_release(&x->tail);
		x->tail = body;
	}
	return body.failed ? NULL
			   : MHD_create_response_from_buffer(x->tail.len, x->tail.data,
							     MHD_RESPMEM_PERSISTENT);
}

static struct MHD_Response *make_response(struct exchange *x)
{
	size_t count = 0;
	const struct str *pieces = x->head ? spool_pieces(x->head, &count) : NULL;
	struct MHD_IoVec *parts;

	if (x->head && !pieces)
		return MHD_create_response_from_callback(head_size(x) + x->tail.len, FILE_BLOCK,
							 read_body, x, NULL);
	if (!count || head_size(x) + x->tail.len <= LARGEST_JOINED)
		return make_joined(x, pieces, count);
	parts = ARENA_ARRAY(&x->arena, struct MHD_IoVec, count + 1);
	if (!parts)
		return NULL;
	for (size_t i = 0; i < count; i++)
		parts[i] = (struct MHD_IoVec){ pieces[i].p, pieces[i].len };
	parts[count] = (struct MHD_IoVec){ x->tail.data, x->tail.len };
	return MHD_create_response_from_iovec(parts, (unsigned)count + 1, NULL, NULL);
}

enum MHD_Result reply_send(struct exchange *x)
{
	bool compressed = !x->tail.failed && try_compression(x);
	struct MHD_Response *response = x->tail.failed ? NULL : make_response(x);
	bool for_browsers = x->route && x->route->access >= ACCESS_PAGE;
	const char *const headers[][2] = {
		{ "Content-Type", x->content_type ? x->content_type : "application/json" },
		{ "X-Content-Type-Options", "nosniff" },
		{ "Content-Security-Policy", for_browsers ? CONTENT_POLICY : NULL },
		{ "Cache-Control", for_browsers ? "no-store" : NULL },
		{ "Content-Encoding", compressed ? "zstd" : NULL },
		{ "Vary", compressed ? "Accept-Encoding" : NULL },
		{ "WWW-Authenticate", x->status == MHD_HTTP_UNAUTHORIZED ? "Bearer" : NULL },
		{ "Allow", x->allow },
		{ "Connection", x->api->draining ? "close" : NULL },
	};
	enum MHD_Result result = MHD_YES;

	if (!response)
		return MHD_NO;
	for (size_t i = 0; i < ARRAY_SIZE(headers) && result; i++)
		if (headers[i][1])
			result = MHD_add_response_header(response, headers[i][0], headers[i][1]);
	if (result)
		result = MHD_queue_response(x->connection, x->status, response);
	MHD_destroy_response(response);
	return result;
}
