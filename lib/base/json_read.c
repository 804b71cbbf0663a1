#include "base/json_read.h"

#include "base/json_scan.h"
#include "base/number.h"

void json_init(struct json *j, struct str text, struct arena *arena)
{
	memset(j, 0, offsetof(struct json, marks));
	j->start = j->p = j->window = text.p ? text.p : "";
	j->end = j->start + text.len;
	j->arena = arena;
	j->max_depth = JSON_MAX_DEPTH;
}

static bool fail_at(struct json *j, const char *at, const char *fault)
{
	j->p = json_fault(j, at, fault);
	return false;
}

bool json_fail(struct json *j, const char *fault)
{
	return fail_at(j, j->p, fault);
}

static bool unexpected(struct json *j, const char *fault)
{
	j->p = json_unexpected(j, j->p, fault);
	return false;
}

static char next(struct json *j)
{
	return json_ahead(j, &j->p);
}

enum json_type json_peek(struct json *j)
{
	char c = next(j);

	switch (c) {
	case '"':
		return JSON_STRING;
	case '{':
		return JSON_OBJECT;
	case '[':
		return JSON_ARRAY;
	case 't':
	case 'f':
		return JSON_BOOL;
	case 'n':
		return JSON_NULL;
	default:
		return c == '-' || ascii_is_digit(c) ? JSON_NUMBER : JSON_NONE;
	}
}

static bool enter(struct json *j, char bracket, const char *fault)
{
	if (next(j) != bracket)
		return unexpected(j, fault);
	if (++j->depth > j->max_depth)
		return json_fail(j, "the JSON is nested too deeply");
	j->p++;
	j->opened = true;
	return true;
}

bool json_object(struct json *j)
{
	return enter(j, '{', "expected an object");
}

bool json_array(struct json *j)
{
	return enter(j, '[', "expected an array");
}

static inline bool step(struct json *j, char closer, const char *fault)
{
	bool first = j->opened;
	char c = next(j);

	j->opened = false;
	if (c == closer) {
		j->p++;
		j->depth--;
		return false;
	}
	if (!c || (!first && c != ','))
		return unexpected(j, fault);
	j->p += !first;
	return true;
}

bool json_item(struct json *j)
{
	return step(j, ']', "expected \",\" or \"]\"");
}

struct str json_string(struct json *j)
{
	struct str text = STR("");

	if (next(j) == '"')
		j->p = json_scan_string(j, j->p, &text);
	else
		unexpected(j, "expected a string");
	return text;
}

bool json_key(struct json *j, struct str *key)
{
	if (!step(j, '}', "expected \",\" or \"}\""))
		return false;
	j->p = json_scan_key(j, j->p, key);
	return !j->fault;
}

static inline bool take_word(struct json *j, struct str word)
{
	bool found = next(j) == word.p[0] && (size_t)(j->end - j->p) >= word.len &&
		     !memcmp(j->p, word.p, word.len);

	j->p += found ? word.len : 0;
	return found;
}

bool json_null(struct json *j)
{
	return take_word(j, STR("null"));
}

bool json_bool(struct json *j)
{
	if (take_word(j, STR("true")))
		return true;
	return !take_word(j, STR("false")) && unexpected(j, "expected true or false");
}

struct str json_number(struct json *j)
{
	struct json_digits unused;
	const char *from;

	next(j);
	from = j->p;
	j->p = json_scan_number(j, from, &unused);
	return j->fault ? STR("0") : (struct str){ from, (size_t)(j->p - from) };
}

uint64_t json_u64(struct json *j)
{
	struct str text = json_number(j);
	uint64_t value;

	if (parse_u64(text, &value))
		return value;
	return fail_at(j, text.p, "expected a whole number from 0 to 2^64 - 1");
}

int64_t json_i64(struct json *j)
{
	struct str text = json_number(j);
	int64_t value;

	if (parse_i64(text, &value))
		return value;
	return fail_at(j, text.p, "expected a whole number that fits in 64 bits");
}

double json_double(struct json *j)
{
	struct str text = json_number(j);
	double value;

	if (parse_double(text, &value))
		return value;
	return fail_at(j, text.p, "a number is out of range");
}

struct str json_skip(struct json *j)
{
	const char *from;

	next(j);
	from = j->p;
	j->p = json_pass_value(j, from);
	return j->fault ? STR("null") : (struct str){ from, (size_t)(j->p - from) };
}

int json_finish(struct json *j, struct error *err)
{
	next(j);
	if (j->p < j->end)
		json_fail(j, "more text follows the JSON value");
	if (j->fault == json_no_memory)
		return error_oom(err);
	return j->fault ? error_at(err, (struct span){ j->fault_at, 1 }, "%s", j->fault) : 0;
}
