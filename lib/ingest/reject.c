/* The words in which a message is rejected. */
#include "base/utf8.h"
#include "ingest/processor.h"

enum { MAX_SHOWN = 48 };

/* Nowhere if the value was not read from the payload itself. */
static struct span place_of(const struct ingest *in, const struct value *v)
{
	struct str payload = in->message->payload;
	bool is_string = v->type == VALUE_STRING;
	size_t start = (uintptr_t)(is_string ? v->quote : v->text.p) - (uintptr_t)payload.p;

	if (start >= payload.len)
		return (struct span){ 0 };
	return (struct span){ start, is_string ? 1 : v->text.len };
}

bool reject(struct ingest *in, const struct value *at, const char *format, ...)
{
	va_list args;

	if (in->stopped)
		return false;
	in->stopped = true;
	va_start(args, format);
	error_vset(in->err, ST_REJECTED, format, args);
	va_end(args);
	if (at)
		in->err->at = place_of(in, at);
	return false;
}

/* The start of a value, safe to print. */
static const char *show(struct buf *out, const struct value *v)
{
	const char *quote = v->type == VALUE_STRING ? "\"" : "";
	struct str text = v->text;

	if (text.len > MAX_SHOWN)
		for (text.len = MAX_SHOWN; text.len && (text.p[text.len] & 0xc0) == 0x80;)
			text.len--;
	buf_adds(out, quote);
	utf8_add_printable(out, text);
	buf_adds(out, text.len < v->text.len ? "..." : "");
	buf_adds(out, quote);
	return buf_cstr(out);
}

bool reject_value(struct ingest *in, const struct value *v, const char *field, const char *wanted)
{
	struct buf shown = BUF_INIT;

	if (!v->type)
		return reject(in, NULL, "field \"%s\" is missing", field);
	if (*field)
		reject(in, v, "field \"%s\" must be %s, not %s", field, wanted, show(&shown, v));
	else
		reject(in, v, "the message must be %s, not %s", wanted, show(&shown, v));
	buf_release(&shown);
	return false;
}

bool reject_misfit(struct ingest *in, const struct vector *to, const struct value *v)
{
	struct buf shown = BUF_INIT;

	reject(in, v, "column \"%s\", of type %s, cannot hold %s", to->column->name,
	       to->column->type->name, show(&shown, v));
	buf_release(&shown);
	return false;
}
