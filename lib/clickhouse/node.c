/* One HTTP exchange, on a pooled connection.  This is the only file that calls libcurl. */
#include "clickhouse/node.h"

#include <curl/curl.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/json_read.h"
#include "base/number.h"
#include "base/time.h"

enum {
	POLL_MS = 100,
	CONNECT_TIMEOUT_MS = 5000,
	KEEPALIVE_SECONDS = 15, /* TCP's probes, which find a server that has vanished */
	RECEIVE_BYTES = 64 << 10,

	/* An error after a 200 ends the body, in at most 16 KiB.  So this much is held back. */
	TAIL_BYTES = 20 << 10,
};

#define EXCEPTION_MARK "__exception__\r\n"

struct ch_connection {
	struct ch_connection *next;
	CURLM *multi; /* owns the socket, and lets us wake when we choose */
	CURL *easy;
	char trouble[CURL_ERROR_SIZE];

	/* Of the exchange under way: */
	struct ch_attempt *attempt;
	struct error *err;
	struct curl_slist *headers;
	struct buf held; /* the body, less what was delivered */
	bool abandoned; /* the output could not be delivered, and err says why */
};

static void start_curl(void)
{
	curl_global_init(CURL_GLOBAL_DEFAULT);
}

static void free_connection(struct ch_connection *c)
{
	curl_easy_cleanup(c->easy);
	curl_multi_cleanup(c->multi);
	buf_release(&c->held);
	free(c);
}

void ch_node_disconnect(struct ch_node *node)
{
	for (struct ch_connection *c; (c = node->idle);) {
		node->idle = c->next;
		free_connection(c);
	}
}

static long http_status(const struct ch_connection *c)
{
	long status = 0;

	curl_easy_getinfo(c->easy, CURLINFO_RESPONSE_CODE, &status);
	return status;
}

static struct str header(const struct ch_connection *c, const char *name)
{
	struct curl_header *found;

	/* Progress reports repeat some headers, and the last is right. */
	if (curl_easy_header(c->easy, name, 0, CURLH_HEADER, -1, &found) ||
	    curl_easy_header(c->easy, name, found->amount - 1, CURLH_HEADER, -1, &found))
		return STR("");
	return str_from(found->value);
}

/* Pass on the first len bytes that are held. */
static int deliver(struct ch_connection *c, size_t len)
{
	const struct ch_request *request = c->attempt->request;
	int result = buf_check(&c->held, c->err);

	if (!result && len && request->write) {
		c->attempt->delivered = true;
		result = request->write(request->arg, c->held.data, len, c->err);
		if (result < 0)
			c->attempt->reply->failure = CH_CANCELLED;
	} else if (!result && request->into) {
		buf_add(request->into, c->held.data, len);
		result = buf_check(request->into, c->err);
	}
	buf_consume(&c->held, len);
	c->abandoned = result < 0;
	return result;
}

static size_t receive(char *data, size_t size, size_t count, void *arg)
{
	struct ch_connection *c = arg;

	if (c->held.len > 2 * TAIL_BYTES) {
		if (http_status(c) != 200)
			return size * count; /* an error's start says enough */
		if (deliver(c, c->held.len - TAIL_BYTES) < 0)
			return 0;
	}
	buf_add(&c->held, data, size * count);
	return size * count;
}

/* libcurl copies these, which can fail.  Without the first, http_proxy would get the password. */
static bool set_texts(CURL *easy, const struct ch_access *access)
{
	if (curl_easy_setopt(easy, CURLOPT_PROXY, "") ||
	    curl_easy_setopt(easy, CURLOPT_USERAGENT, PACKAGE_TARNAME "/" PACKAGE_VERSION))
		return false;
	if (!access->ca_certs)
		return true;
	curl_easy_setopt(easy, CURLOPT_CAPATH, NULL);
	return curl_easy_setopt(easy, CURLOPT_CAINFO, access->ca_certs) == CURLE_OK;
}

static struct ch_connection *new_connection(const struct ch_access *access)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	struct ch_connection *c = calloc(1, sizeof(*c));

	pthread_once(&once, start_curl);
	if (!c)
		return NULL;
	c->multi = curl_multi_init();
	c->easy = curl_easy_init();
	if (!c->multi || !c->easy || !set_texts(c->easy, access)) {
		free_connection(c);
		return NULL;
	}
	curl_multi_setopt(c->multi, CURLMOPT_MAXCONNECTS, 1L);
	curl_easy_setopt(c->easy, CURLOPT_NOSIGNAL, 1L);
	curl_easy_setopt(c->easy, CURLOPT_HTTP_VERSION, (long)CURL_HTTP_VERSION_1_1);
	curl_easy_setopt(c->easy, CURLOPT_CONNECTTIMEOUT_MS, (long)CONNECT_TIMEOUT_MS);
	curl_easy_setopt(c->easy, CURLOPT_TCP_KEEPALIVE, 1L);
	curl_easy_setopt(c->easy, CURLOPT_TCP_KEEPIDLE, (long)KEEPALIVE_SECONDS);
	curl_easy_setopt(c->easy, CURLOPT_TCP_KEEPINTVL, (long)KEEPALIVE_SECONDS);
	curl_easy_setopt(c->easy, CURLOPT_BUFFERSIZE, (long)RECEIVE_BYTES);
	curl_easy_setopt(c->easy, CURLOPT_ERRORBUFFER, c->trouble);
	curl_easy_setopt(c->easy, CURLOPT_WRITEFUNCTION, receive);
	curl_easy_setopt(c->easy, CURLOPT_WRITEDATA, c);
	curl_easy_setopt(c->easy, CURLOPT_SSL_VERIFYPEER, (long)access->verify);
	curl_easy_setopt(c->easy, CURLOPT_SSL_VERIFYHOST, access->verify ? 2L : 0L);
	return c;
}

/* The engine is looked for each time: it may have gone, and its port be another's by now. */
static struct ch_connection *borrow(struct ch_node *node, unsigned *port, struct error *err)
{
	struct ch_connection *c = NULL;
	int result = 0;

	pthread_mutex_lock(&node->mutex);
	if (node->engine && !engine_find(node->engine))
		result = engine_start(node->engine, false, err);
	*port = node->engine ? node->engine->port : node->port;
	if (result >= 0 && (c = node->idle))
		node->idle = c->next;
	pthread_mutex_unlock(&node->mutex);
	if (result >= 0 && !c && !(c = new_connection(node->access)))
		error_oom(err);
	return c;
}

static void give_back(struct ch_node *node, struct ch_connection *c)
{
	curl_slist_free_all(c->headers);
	c->headers = NULL;
	buf_reset(&c->held);
	pthread_mutex_lock(&node->mutex);
	c->next = node->idle;
	node->idle = c;
	pthread_mutex_unlock(&node->mutex);
}

/* A header with an empty value is not sent, even if libcurl would add it by itself. */
static void add_header(struct ch_connection *c, struct buf *text, const char *name,
		       const char *value)
{
	struct curl_slist *longer;

	text->len = 0;
	buf_printf(text, "%s: %s", name, value ? value : "");
	longer = curl_slist_append(c->headers, buf_cstr(text));
	if (longer)
		c->headers = longer;
	else
		text->failed = true;
}

static int compose(struct ch_connection *c, const struct ch_node *node, unsigned port)
{
	const struct ch_request *request = c->attempt->request;
	struct str body = request->data ? (struct str){ request->data, request->size }
					: str_from(request->sql);
	struct buf text = BUF_INIT;
	bool failed;

	add_header(c, &text, "X-ClickHouse-User", node->access->user[c->attempt->role]);
	add_header(c, &text, "X-ClickHouse-Key", node->access->password);
	add_header(c, &text, "Content-Encoding", request->encoding);
	add_header(c, &text, "Content-Type", NULL);
	add_header(c, &text, "Expect", NULL);
	text.len = 0;
	buf_printf(&text, "http%s://%s:%u/", node->access->secure ? "s" : "", node->host, port);
	failed = curl_easy_setopt(c->easy, CURLOPT_URL, buf_cstr(&text));
	/* In the URL, libcurl would parse and copy the parameters several times over. */
	text.len = 0;
	buf_adds(&text, "/?");
	buf_adds(&text, c->attempt->parameters);
	buf_adds(&text, c->attempt->more_parameters);
	failed |= curl_easy_setopt(c->easy, CURLOPT_REQUEST_TARGET, buf_cstr(&text)) || text.failed;
	buf_release(&text);

	curl_easy_setopt(c->easy, CURLOPT_HTTPHEADER, c->headers);
	curl_easy_setopt(c->easy, CURLOPT_POSTFIELDSIZE_LARGE, (curl_off_t)body.len);
	curl_easy_setopt(c->easy, CURLOPT_POSTFIELDS, body.p);
	/* libcurl sends a request again, unasked, if a reused connection dies unanswered. */
	curl_easy_setopt(c->easy, CURLOPT_FRESH_CONNECT, (long)!c->attempt->repeatable);
	return failed ? error_oom(c->err) : 0;
}

static CURLcode transfer(struct ch_connection *c)
{
	const struct ch_request *request = c->attempt->request;
	int64_t deadline = c->attempt->deadline;
	CURLcode outcome = CURLE_OUT_OF_MEMORY;
	CURLMcode fault = curl_multi_add_handle(c->multi, c->easy);
	const CURLMsg *done;
	int count;

	while (!fault && !curl_multi_perform(c->multi, &count)) {
		int64_t left = deadline ? deadline - monotonic_ms() : POLL_MS;

		if ((done = curl_multi_info_read(c->multi, &count))) {
			outcome = done->data.result;
			break;
		}
		if (left <= 0 || (request->cancelled && request->cancelled(request->arg))) {
			c->attempt->reply->failure = left <= 0 ? CH_TIMEOUT : CH_CANCELLED;
			outcome = CURLE_ABORTED_BY_CALLBACK;
			break;
		}
		fault = curl_multi_poll(c->multi, NULL, 0, left < POLL_MS ? (int)left : POLL_MS,
					NULL);
	}
	curl_multi_remove_handle(c->multi, c->easy); /* closes an unfinished one's socket */
	return outcome;
}

/* The header is a JSON object of numbers in quotes. */
static void read_summary(struct str summary, struct ch_reply *reply)
{
	struct arena arena = ARENA_INIT;
	struct json json;
	struct str key;

	json_init(&json, summary, &arena);
	for (json_object(&json); json_key(&json, &key);) {
		struct str number = json_string(&json);

		if (str_is(key, "read_rows"))
			parse_u64(number, &reply->read_rows);
		else if (str_is(key, "read_bytes"))
			parse_u64(number, &reply->read_bytes);
	}
	arena_release(&arena);
}

/* From where a text starts in another; empty if it is not there. */
static struct str from(struct str text, const char *start)
{
	const char *at = memmem(text.p, text.len, start, strlen(start));

	return str_after(text, at ? (size_t)(at - text.p) : text.len);
}

/*
 * Narrow a cut body to the error at its end.  That is the mark and "Code: N. ...", to which newer
 * servers add a tag after the mark, and a last line and a second mark after the text.
 */
static bool find_late_error(struct str *body, uint64_t *code)
{
	struct str text = from(from(*body, EXCEPTION_MARK), "Code: "), rest, number;
	struct str closing = from(text, "\r\n" EXCEPTION_MARK);

	if (!text.len)
		return false;
	rest = str_after(text, strlen("Code: "));
	if (closing.len)
		for (text.len -= closing.len; text.len && text.p[text.len - 1] != '\n';)
			text.len--;
	*body = text;
	return str_split(&rest, '.', &number) && parse_u64(number, code);
}

static int fail_in_transit(struct ch_connection *c, const struct ch_node *node, CURLcode outcome)
{
	const char *cause = c->trouble[0] ? c->trouble : curl_easy_strerror(outcome);
	struct ch_attempt *attempt = c->attempt;
	long sent = 0, os_error = 0;

	curl_easy_getinfo(c->easy, CURLINFO_REQUEST_SIZE, &sent);
	curl_easy_getinfo(c->easy, CURLINFO_OS_ERRNO, &os_error);
	attempt->sent = sent > 0;
	attempt->node_at_fault = true;
	if (outcome == CURLE_PEER_FAILED_VERIFICATION || outcome == CURLE_SSL_CACERT_BADFILE) {
		ch_fail(attempt, CH_DENIED, c->err, "cannot trust %s: %s", node->name, cause);
		return error_hint(c->err,
				  "CLICKHOUSE_CA_CERTS names the file of certificates to trust.");
	}
	if (outcome == CURLE_COULDNT_CONNECT && os_error)
		cause = strerror((int)os_error);
	ch_fail(attempt, CH_TRANSIENT, c->err, "%s %s: %s",
		attempt->sent ? "no whole answer from" : "cannot reach", node->name, cause);
	if (!node->engine && !http_status(c))
		error_hint(c->err,
			   "Check that it runs, and CLICKHOUSE_HOST, CLICKHOUSE_HTTP_PORT and "
			   "CLICKHOUSE_SECURE.");
	return -1;
}

/* A status with no code comes from a proxy, or from a port that is not ClickHouse's HTTP port. */
static int fail_by_status(struct ch_connection *c, const struct ch_node *node, long status)
{
	struct str rest = str_trim(buf_str(&c->held)), line = STR("");
	bool passing = status >= 500 || status == 408 || status == 429;

	str_split(&rest, '\n', &line);
	line.len = line.len < 200 ? line.len : 200;
	c->attempt->node_at_fault = true;
	ch_fail(c->attempt, passing ? CH_TRANSIENT : CH_DENIED, c->err,
		"%s answers with HTTP status %ld: %.*s", node->name, status,
		STR_ARG(str_trim(line)));
	return passing ? -1 : error_hint(c->err, "Check CLICKHOUSE_HTTP_PORT and CLICKHOUSE_USER.");
}

static int conclude(struct ch_connection *c, const struct ch_node *node, CURLcode outcome)
{
	struct ch_attempt *attempt = c->attempt;
	struct str text = buf_str(&c->held);
	long status = http_status(c);
	uint64_t code;

	attempt->sent = true;
	if (c->abandoned)
		return -1;
	if (attempt->reply->failure == CH_TIMEOUT)
		return ch_fail(attempt, CH_TIMEOUT, c->err, "%s did not answer in %g s", node->name,
			       attempt->request->timeout_ms / 1000.0);
	if (attempt->reply->failure == CH_CANCELLED)
		return ch_fail(attempt, CH_CANCELLED, c->err, "the statement was cancelled");
	if (status && parse_u64(header(c, "X-ClickHouse-Exception-Code"), &code) && code)
		return ch_fail_with(node, attempt, (int)code, text, c->err);
	if (outcome && find_late_error(&text, &code))
		return ch_fail_with(node, attempt, (int)code, text, c->err);
	if (outcome)
		return fail_in_transit(c, node, outcome);
	/* Another web server's "200 OK" must not pass for a stored insert. */
	text = header(c, "X-ClickHouse-Summary");
	if (status != 200 || !text.len)
		return fail_by_status(c, node, status);
	read_summary(text, attempt->reply);
	return deliver(c, c->held.len);
}

int ch_node_try(struct ch_node *node, struct ch_attempt *attempt, struct error *err)
{
	struct ch_reply *reply = attempt->reply;
	unsigned port;
	struct ch_connection *c = borrow(node, &port, err);
	int result = -1;

	*reply = (struct ch_reply){ CH_OK };
	if (c) {
		c->attempt = attempt;
		c->err = err;
		c->abandoned = false;
		c->trouble[0] = '\0';
		result = compose(c, node, port) < 0 ? -1 : conclude(c, node, transfer(c));
		give_back(node, c);
	}
	if (result < 0 && !reply->message[0]) {
		reply->failure = reply->failure ? reply->failure : CH_TRANSIENT;
		snprintf(reply->message, sizeof(reply->message), "%s", err->message);
	}
	return result;
}
