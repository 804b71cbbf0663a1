/* The processor of a stream that names none: its YAML says which field fills which column. */
#include "ingest/mapping.h"

#include "ingest/put.h"

struct state {
	const struct mapping *mapping;
	size_t *partners; /* for each column, an earlier one of its Nested column, or itself */
	bool has_partners;
};

static bool are_partners(const struct column *a, const struct column *b)
{
	const char *dot = strchr(a->name, '.');

	return dot && a->type->kind == TYPE_ARRAY && b->type->kind == TYPE_ARRAY &&
	       !strncmp(a->name, b->name, (size_t)(dot + 1 - a->name));
}

static int prepare(struct ingest *in, struct error *err)
{
	const struct mapping *mapping = mapping_load(in, err);
	struct state *state;

	in->dialect = in->stream->strict ? &rust_dialect : &python_dialect;
	if (!mapping || shapes_compile(in, mapping->shapes, mapping->count, err) < 0)
		return -1;
	in->state = state = ARENA_NEW(&in->arena, struct state);
	if (!state || !(state->partners = ARENA_ARRAY(&in->arena, size_t, in->ncolumns)))
		return error_oom(err);
	state->mapping = mapping;
	for (size_t i = 0; i < in->ncolumns; i++) {
		size_t k = 0;

		while (k < i && !are_partners(in->columns[k], in->columns[i]))
			k++;
		state->partners[i] = k;
		state->has_partners |= k < i;
	}
	return 0;
}

/* ClickHouse would refuse the whole batch. */
static void check_lengths(struct ingest *in, const size_t *partners)
{
	for (size_t i = 0; i < in->ncolumns; i++)
		if (partners[i] != i &&
		    in->out[i].items->count != in->out[partners[i]].items->count)
			reject(in, NULL, "columns \"%s\" and \"%s\" must have as many elements",
			       in->columns[partners[i]]->name, in->columns[i]->name);
}

static struct value *list_in(const struct ingest *in, struct value *m, size_t index)
{
	const struct state *state = in->state;

	return &m[in->layouts->places[state->mapping->lists[index].slot]->slot];
}

/* All that does not come from the element of a row. */
static bool put_message(struct ingest *in, struct value *m)
{
	const struct state *state = in->state;

	if (!put_fields(in, 0, 0, m))
		return false;
	for (size_t i = 1; i < state->mapping->count; i++)
		if (i != state->mapping->rows)
			EACH (element, in, list_in(in, m, i))
				put_fields(in, (unsigned)i, 0, element);
	return !in->stopped;
}

static bool finish_row(struct ingest *in)
{
	const struct state *state = in->state;

	if (state->has_partners)
		check_lengths(in, state->partners);
	return end_row(in);
}

static enum ingest_kind run(struct ingest *in, struct value *m)
{
	const struct mapping *mapping = ((const struct state *)in->state)->mapping;
	struct value *element;

	if (mapping->received)
		note_received(in, &m[in->layouts->places[mapping->received]->slot]);
	if (!put_message(in, m))
		return INGEST_INVALID;
	if (!mapping->rows) {
		finish_row(in);
		return INGEST_ROWS;
	}
	element = read_first(&in->reader, list_in(in, m, mapping->rows));
	while (element && put_fields(in, (unsigned)mapping->rows, 0, element) && finish_row(in))
		if ((element = element->next))
			put_message(in, m);
	return INGEST_ROWS;
}

const struct processor mapping_processor = { .open = prepare, .run = run };
