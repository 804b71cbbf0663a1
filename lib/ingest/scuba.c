/* Any JSON object as a row of a Scuba table; see snuba-tables(7). */
#include "base/json_scan.h"
#include "base/number.h"
#include "batch/object.h"
#include "ingest/processor.h"

enum { MAX_KEYS = 10000, MAX_KEY_BYTES = 1024, MAX_DEPTH = 64 };

/* Before 1973, the number in a field that nobody has named is more likely a duration. */
enum { LEAST_GUESSED_TIME = 100000000 };

#define MAX_WEIGHT 1e9

enum { TIME, TIME_KEY, SERIAL, WEIGHT };
static const char *const columns[] = { "time", "time_key", "serial", "weight" };

/* The fields that mean something to us: those for the time, best first, and then the weight's. */
struct wanted {
	struct str names[CLOCK_MAX_FIELDS + 1];
	size_t ntimes, count;
	uint64_t sieve[4]; /* see sieve_bit() */
};

struct row {
	struct ingest *in;
	struct json *j;
	struct object *object;
	const struct wanted *wanted;
	struct str found[CLOCK_MAX_FIELDS + 1]; /* their values; p is NULL if absent */
	size_t nkeys;
};

/* What a number is stored as.  One that no type can hold keeps its text. */
struct number {
	enum key_type type;
	union {
		int64_t integer;
		uint64_t large;
		double real;
	};
};

static unsigned sieve_bit(struct str name)
{
	return name.len ? ((unsigned)name.len * 37 + (unsigned char)name.p[name.len - 1]) % 256 : 0;
}

static void want(struct wanted *w, const char *name)
{
	unsigned bit = sieve_bit(str_from(name));

	w->names[w->count++] = str_from(name);
	w->sieve[bit / 64] |= UINT64_C(1) << bit % 64;
}

static int open_scuba(struct ingest *in, struct error *err)
{
	const struct scuba_fields *fields = &in->stream->scuba;
	struct wanted *w = in->state = ARENA_NEW(&in->arena, struct wanted);

	if (!w)
		return error_oom(err);
	if (!(in->object = table_column(in->table, "data")))
		return error_set(err, ST_USAGE, "this processor is for Scuba tables alone");
	if (fields->time)
		want(w, fields->time);
	for (const char *const *name = clock_fields; !fields->time && *name; name++)
		want(w, *name);
	w->ntimes = w->count;
	if (fields->weight)
		want(w, fields->weight);
	return 0;
}

ALWAYS_INLINE void note(struct row *r, struct str name, struct str value)
{
	unsigned bit = sieve_bit(name);

	if (likely(!(r->wanted->sieve[bit / 64] >> bit % 64 & 1)))
		return;
	for (size_t i = 0; i < r->wanted->count; i++)
		if (str_eq(r->wanted->names[i], name))
			r->found[i] = value;
}

/* Read the number that starts at text->p, and set its length. */
ALWAYS_INLINE struct number read_number(struct json *j, struct str *text)
{
	struct json_digits d;
	struct number n = { KEY_STRING };

	text->len = (size_t)(json_scan_number(j, text->p, &d) - text->p);
	if (d.scale || d.exponent) {
		if (!d.exponent && d.count <= 19) {
			n = (struct number){ KEY_FLOAT,
					     .real = double_from_digits(d.digits, d.scale) };
			n.real = *text->p == '-' ? -n.real : n.real;
		} else if (parse_double(*text, &n.real)) {
			n.type = KEY_FLOAT;
		}
	} else if (d.count <= 18) {
		n = (struct number){ KEY_INT, .large = text->len > d.count ? -d.digits : d.digits };
	} else if (parse_i64(*text, &n.integer)) {
		n.type = KEY_INT;
	} else if (parse_u64(*text, &n.large)) {
		n.type = KEY_UINT;
	}
	return n;
}

/* The type that holds every element of the array that is next. */
static enum key_type array_type(struct json *j)
{
	unsigned seen = 0;
	bool inexact = false;

	for (json_array(j); json_item(j);) {
		enum json_type type = json_peek(j);
		struct str text = json_skip(j);
		struct number n;

		if (type != JSON_NUMBER || j->fault) {
			seen |= 1U << (type == JSON_STRING ? KEY_STRINGS
				       : type == JSON_BOOL ? KEY_BOOLS
							   : KEY_JSONS);
			continue;
		}
		n = read_number(j, &text);
		seen |= 1U << (n.type == KEY_INT     ? KEY_INTS
			       : n.type == KEY_FLOAT ? KEY_FLOATS
						     : KEY_JSONS);
		inexact |= n.type == KEY_INT &&
			   (n.integer > MAX_EXACT_INTEGER || n.integer < -MAX_EXACT_INTEGER);
	}
	if (seen == (1 << KEY_INTS | 1 << KEY_FLOATS) && !inexact)
		return KEY_FLOATS;
	return !seen ? KEY_EMPTY : seen & (seen - 1) ? KEY_JSONS : __builtin_ctz(seen);
}

static __attribute__((cold)) void reject_key(struct row *r, struct str name)
{
	if (r->nkeys > MAX_KEYS)
		reject(r->in, NULL, "the row has more than %d keys", MAX_KEYS);
	else if (name.len > MAX_KEY_BYTES)
		reject(r->in, NULL, "a key is longer than %d bytes", MAX_KEY_BYTES);
	else
		reject(r->in, NULL, "the key \"%.*s\" comes twice%s", STR_ARG(name),
		       name.len && memchr(name.p, '.', name.len)
			       ? ": a name with a dot and a nested object's collide"
			       : "");
}

ALWAYS_INLINE struct strand *place(struct row *r, struct str name, enum key_type type)
{
	struct strand *strand = NULL;

	if (unlikely(++r->nkeys > MAX_KEYS || name.len > MAX_KEY_BYTES ||
		     !(strand = object_put(r->object, name, type))))
		reject_key(r, name);
	return strand;
}

/* JSON without the white space between its tokens, so that indenting changes nothing. */
static struct str squeeze(struct ingest *in, struct str json)
{
	char *start = scratch(in, json.len + 1, 1), *to = start;
	bool in_string = false;

	for (size_t i = 0; start && i < json.len; i++) {
		if (in_string || (unsigned char)json.p[i] > ' ')
			*to++ = json.p[i];
		if (json.p[i] == '\\' && i + 1 < json.len)
			*to++ = json.p[++i];
		else if (json.p[i] == '"')
			in_string = !in_string;
	}
	return (struct str){ start, start ? (size_t)(to - start) : 0 };
}

static __attribute__((noinline)) const char *put_array(struct row *r, struct str name,
						       const char *start)
{
	struct json *j = r->j;
	enum key_type type;
	struct strand *strand;
	struct vector *v;

	j->p = start;
	type = array_type(j);
	if (j->fault || !(strand = place(r, name, type)))
		return j->end;
	v = &strand->values;
	j->p = start;
	for (json_array(j); json_item(j);)
		if (type == KEY_INTS)
			vector_put_word(v->items, (uint64_t)json_i64(j));
		else if (type == KEY_FLOATS)
			vector_put_double(v->items, json_double(j));
		else if (type == KEY_BOOLS)
			vector_put_word(v->items, json_bool(j));
		else if (json_null(j))
			vector_put_default(v->items);
		else
			vector_put_string(v->items, type == KEY_STRINGS
							    ? json_string(j)
							    : squeeze(r->in, json_skip(j)));
	vector_put_default(v);
	return j->p;
}

/* Put the value at p, whose first byte is c, unless it is null. */
ALWAYS_INLINE const char *put_scalar(struct row *r, struct str name, const char *p, char c)
{
	struct number n = { KEY_STRING };
	struct str text = { p };
	struct strand *strand;

	if (c == '"') {
		p = json_scan_string(r->j, p, &text);
	} else if (json_starts_number(r->j, p, c)) {
		n = read_number(r->j, &text);
		p += text.len;
	} else {
		p = json_pass_word(r->j, p, c);
		text.len = (size_t)(p - text.p);
		n = (struct number){ KEY_BOOL, .large = c == 't' };
	}
	if (c == 'n' || r->j->fault || !(strand = place(r, name, n.type)))
		return p;
	if (n.type == KEY_STRING)
		strand_put_string(strand, text);
	else
		vector_put_word(&strand->values, n.large);
	note(r, name, text);
	return p;
}

/* Put the object that opens at p.  in->text holds the names of those around, each with its dot. */
static const char *put_object(struct row *r, const char *p)
{
	struct json *j = r->j;
	struct buf *prefix = &r->in->text;
	size_t outer = prefix->len;

	for (bool more = json_enter(j, &p, '}'); more; more = json_more(j, &p, '}')) {
		struct str name;
		char c;

		p = json_scan_key(j, p, &name);
		c = json_ahead(j, &p);
		if (outer || c == '{') {
			prefix->len = outer;
			buf_add_str(prefix, name);
			name = buf_str(prefix);
		}
		if (c == '{') {
			buf_addc(prefix, '.');
			p = put_object(r, p);
		} else {
			p = c == '[' ? put_array(r, name, p) : put_scalar(r, name, p, c);
		}
		if (unlikely(r->in->stopped))
			break;
	}
	prefix->len = outer;
	return p;
}

static void put_time(struct row *r)
{
	struct ingest *in = r->in;
	bool named = in->stream->scuba.time, unreadable = false;
	int64_t arrival = in->message->time_ms ? in->message->time_ms : in->now * 1000;
	struct instant t;

	for (size_t i = 0; i < r->wanted->ntimes; i++) {
		struct str text = r->found[i], name = r->wanted->names[i];

		if (!text.len)
			continue;
		if (time_parse_logged(text, &t) && (named || t.sec >= LEAST_GUESSED_TIME)) {
			vector_put_time(&in->out[TIME], t);
			vector_put_string(&in->out[TIME_KEY], name);
			in->result->clocks.used |= 1U << i;
			return;
		}
		if (named)
			reject_value(in, &(struct value){ .type = VALUE_STRING, .text = text },
				     name.p,
				     "a time (ISO 8601, 31/Jan/2026:12:30:59 +0000, or Unix time)");
		unreadable = true;
	}
	vector_put_time(&in->out[TIME],
			(struct instant){ arrival / 1000, (uint32_t)(arrival % 1000) * 1000000 });
	in->result->clocks.lacking++;
	in->result->clocks.unreadable += unreadable;
}

static void put_weight(struct row *r)
{
	struct str text = r->found[r->wanted->ntimes];
	double weight = 1;

	if (text.p && (!parse_double(str_trim(text), &weight) || weight < 1 ||
		       weight > MAX_WEIGHT || weight != (double)(uint32_t)weight))
		reject_value(r->in, &(struct value){ .type = VALUE_STRING, .text = text },
			     r->in->stream->scuba.weight,
			     "a whole number N, from 1 to a billion, for a row sampled 1 in N");
	else
		vector_put_word(&r->in->out[WEIGHT], (uint64_t)weight);
}

static void put_row(struct ingest *in)
{
	struct row r = { in, &in->reader.json, in->block->object, in->state };
	const struct message *message = in->message;

	if (json_peek(r.j) != JSON_OBJECT) {
		reject(in, NULL, "a row must be a JSON object");
		return;
	}
	object_start_row(r.object);
	r.j->p = put_object(&r, r.j->p);
	if (in->stopped || r.j->fault)
		return;
	put_time(&r);
	put_weight(&r);
	vector_put_word(&in->out[SERIAL], ((uint64_t)message->partition << 48) +
						  (uint64_t)message->offset + in->block->rows);
	end_row(in);
}

static enum ingest_kind run(struct ingest *in, struct value *unused)
{
	struct json *j = &in->reader.json;

	(void)unused;
	json_init(j, str_skip_bom(in->message->payload), &in->reader.arena);
	j->max_depth = MAX_DEPTH;
	if (json_peek(j) != JSON_ARRAY)
		put_row(in);
	else
		for (json_array(j); !in->stopped && json_item(j);)
			put_row(in);
	if (!in->stopped && json_finish(j, in->err) < 0)
		return INGEST_INVALID;
	return INGEST_ROWS;
}

const struct processor scuba_processor = {
	"scuba",    &rust_dialect, WITH_COLUMNS(columns), .reads_text = true, .open = open_scuba,
	.run = run,
};
