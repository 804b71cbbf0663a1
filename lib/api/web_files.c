/* The web UI's files, which hold no data: those of etc/web, compiled in, and Debian's Chart.js. */
#include "api/reply.h"
#include "api/routes.h"
#include "base/io.h"
#include "base/settings.h"
#include "catalog/builtin.h"

#define CHART_JS "/usr/share/javascript/chart.js/chart.min.js"
#define JAVASCRIPT "text/javascript; charset=utf-8"

enum { LARGEST_LIBRARY = 4 << 20 };

extern const struct builtin_file web_files[];

static const char *content_type(const char *suffix)
{
	static const char *const types[][2] = {
		{ "html", "text/html; charset=utf-8" },
		{ "css", "text/css; charset=utf-8" },
		{ "svg", "image/svg+xml" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(types); i++)
		if (!strcmp(suffix, types[i][0]))
			return types[i][1];
	return JAVASCRIPT;
}

void serve_web_file(struct exchange *x)
{
	const char *wanted = x->nparameters ? x->parameters[0] : "index.html";
	struct str suffix = str_from(wanted), name;

	str_split(&suffix, '.', &name);
	for (const struct builtin_file *file = web_files; file->name; file++)
		if (str_is(name, file->name) && str_is(suffix, file->suffix)) {
			x->status = MHD_HTTP_OK;
			x->content_type = content_type(file->suffix);
			buf_adds(&x->tail, file->text);
			return;
		}
	reply_fail(x, MHD_HTTP_NOT_FOUND, "request", "there is no file \"%s\"", wanted);
}

/* It is read where its package put it, and so gets that package's updates. */
void serve_chart_library(struct exchange *x)
{
	struct error err = ERROR_INIT;

	if (io_read_file(setting("SNUBA_CHART_JS", CHART_JS), LARGEST_LIBRARY, &x->tail, &err) <
	    0) {
		reply_fail(x, MHD_HTTP_NOT_FOUND, "request", "Chart.js is not installed");
		return;
	}
	x->status = MHD_HTTP_OK;
	x->content_type = JAVASCRIPT;
}
