/*
 * A validating pull reader for JSON.  It builds no tree, and copies only strings that hold
 * escapes.  What it skips is checked too: syntax, UTF-8, surrogate pairs and depth.
 *
 * The first fault sticks: every later call fails or returns zero, and loops end.  So read a whole
 * document without checking, then ask json_finish():
 *
 *	json_init(&j, text, arena);
 *	for (json_object(&j); json_key(&j, &key);)
 *		if (str_is(key, "id"))
 *			id = json_u64(&j);
 *		else
 *			json_skip(&j);
 *	if (json_finish(&j, err) < 0)
 *		return -1;
 *
 * Take exactly one value after each json_key() or json_item(), and run each loop to its end.
 */
#ifndef BASE_JSON_READ_H
#define BASE_JSON_READ_H

#include "base/arena.h"
#include "base/error.h"

enum { JSON_MAX_DEPTH = 1024 };

enum json_type {
	JSON_NONE,
	JSON_NULL,
	JSON_BOOL,
	JSON_NUMBER,
	JSON_STRING,
	JSON_ARRAY,
	JSON_OBJECT
};

/* Other producers and readers differ on these; the options let a caller agree with one of them. */
enum json_option {
	JSON_SKIP_BAD_UTF8 = 1, /* not a fault in a string that is skipped */
	JSON_SKIP_LONE_SURROGATES = 2, /* likewise */
	JSON_ALLOW_NONFINITE = 4, /* NaN, Infinity and -Infinity may be skipped */
	JSON_CHECK_RANGE = 8, /* a number beyond a double's range is a fault even when skipped */
};

struct json {
	const char *start, *p, *end;
	struct arena *arena; /* holds unescaped strings */
	unsigned depth, max_depth; /* max_depth starts as JSON_MAX_DEPTH, and may be lowered */
	bool opened; /* the last thing read was a bracket, so no comma is due */
	const char *fault; /* static text, or NULL */
	size_t fault_at;
	unsigned options; /* none at the start */

	/* See json_scan.h. */
	struct str decoded;
	const char *window;
	size_t window_len;
	uint64_t marks[64];
};

/* The fault that is no fault of the text's. */
extern const char json_no_memory[];

/* The text needs no NUL or padding, and must outlive the strings read from it. */
void json_init(struct json *j, struct str text, struct arena *arena);

/* The type of the next value, which stays unread.  JSON_NONE if no value starts here. */
enum json_type json_peek(struct json *j);

/* Enter an object or an array.  Any other value is a fault, as with every reader below. */
bool json_object(struct json *j);
bool json_array(struct json *j);

/* Step to the next member or element; at the closing bracket, leave and return false. */
bool json_key(struct json *j, struct str *key);
bool json_item(struct json *j);

/* If the next value is null, take it and return true.  Never a fault. */
bool json_null(struct json *j);

bool json_bool(struct json *j);
struct str json_string(struct json *j);
/* A number as it was written. */
struct str json_number(struct json *j);
/* Integers must be written as such, and fit. */
uint64_t json_u64(struct json *j);
int64_t json_i64(struct json *j);
double json_double(struct json *j);

/* Check and pass over any value, and return its text. */
struct str json_skip(struct json *j);

/* Record the caller's own fault at the current place, unless there is one already.  Returns false.
 */
bool json_fail(struct json *j, const char *fault);

/* Bytes read so far. */
static inline size_t json_offset(const struct json *j)
{
	return (size_t)(j->p - j->start);
}

/* Check that only white space is left.  A fault becomes ST_REJECTED, with its place in err->at. */
int json_finish(struct json *j, struct error *err);

#endif
