/*
 * Requests to the API, which runs in this process.  An input is a method, a space, a path, a tab
 * and a body.  The reply must be JSON or CSV, and what ClickHouse is sent must be one statement.
 */
#include <ctype.h>
#include <stdlib.h>
#include <unistd.h>

#include "api/api.h"
#include "wire.h"

#define TOKEN "0123456789abcdef"

static struct api *api;
static int client = -1;

static bool has(struct str text, const char *word)
{
	return memmem(text.p, text.len, word, strlen(word));
}

/* It holds nothing, and takes whatever it is given. */
static bool clickhouse(struct str head, struct str body, struct buf *reply)
{
	const char *rows = str_starts(body, "SELECT count() FROM") ? "1\n" : "";

	if (!has(head, "query=") && !str_starts(body, "INSERT"))
		require_one_statement(body);
	buf_printf(reply, "HTTP/1.1 200 OK\r\nContent-Length: %zu\r\n\r\n%s", strlen(rows), rows);
	return true;
}

static void drop_line(void *arg, const char *line)
{
	(void)arg;
	(void)line;
}

void fuzz_setup(void)
{
	struct api_options options = { "127.0.0.1:0", .test_routes = true, .log = { drop_line } };
	static struct clickhouse *db;

	wire_stand_in(clickhouse);
	setenv("SNUBA_API_TOKEN", TOKEN, 1);
	setenv("SNUBA_API_QUERY_LOG", "0", 1);
	db = clickhouse_open(NULL, &err);
	api = db ? api_open(catalog, &options, &err) : NULL;
	REQUIRE(api && api_serve(api, db, &err) == 0);
}

static void send_request(struct str method, struct str path, struct str body)
{
	struct buf *out = scratch();

	buf_printf(out, "%.*s /", STR_ARG(method));
	for (size_t i = 0; i < path.len; i++)
		if (isalnum((unsigned char)path.p[i]) || path.p[i] == '/' || path.p[i] == '_')
			buf_addc(out, path.p[i]);
		else
			buf_printf(out, "%%%02x", (unsigned char)path.p[i]);
	buf_printf(out,
		   " HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer " TOKEN "\r\n"
		   "Content-Type: %s\r\nContent-Length: %zu\r\n\r\n",
		   str_starts(body, "--b") ? "multipart/form-data; boundary=b" : "application/json",
		   body.len);
	buf_add_str(out, body);
	wire_send(client, keep(out));
}

void fuzz_one(struct str input)
{
	struct str method, path, head, body;
	struct buf *reply;

	if (!str_split(&input, ' ', &method) || !str_split(&input, '\t', &path) || !input.p ||
	    !(str_is(method, "POST") || str_is(method, "PUT") || str_is(method, "DELETE")) ||
	    !str_starts(path, "/") || path.len > 200 || has(path, "migrations"))
		return;
	if (client < 0)
		client = wire_connect(api_url(api));
	send_request(method, str_after(path, 1), input);
	reply = scratch();
	REQUIRE(wire_receive(client, reply, &head, &body));
	if (has(head, "Connection: close")) {
		close(client);
		client = -1;
	}
	if (has(head, "application/json"))
		REQUIRE(is_one_value(str_after(keep(reply), head.len)));
}
