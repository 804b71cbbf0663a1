#include "replace/journal.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <xxhash.h>

#define KEY "snuba-c:replaced"

static uint64_t mix(uint64_t id, struct str text)
{
	return XXH3_64bits_withSeed(text.p, text.len, id) | 1;
}

uint64_t journal_id(const struct replacement *r, const struct message *message, bool by_place)
{
	uint64_t id = mix(0, message->payload);
	bool forwarded = false;
	char place[48];

	if (r->transaction.len)
		return mix(r->project, r->transaction);
	if (!by_place)
		return 0;
	/* A consumer that repeats itself forwards the message again, to another place. */
	for (size_t i = 0; i < message->nheaders; i++) {
		if (str_starts(message->headers[i].name, "source_")) {
			id = mix(id, message->headers[i].value);
			forwarded = true;
		}
	}
	snprintf(place, sizeof(place), "%" PRId32 " %" PRId64, message->partition, message->offset);
	return forwarded ? id : mix(id, str_from(place));
}

bool journal_has(const struct journal *journal, uint64_t id)
{
	for (size_t i = 0; id && i < ARRAY_SIZE(journal->ids); i++)
		if (journal->ids[i] == id)
			return true;
	return false;
}

void journal_add(struct journal *journal, uint64_t id)
{
	if (id)
		journal->ids[journal->next++ % ARRAY_SIZE(journal->ids)] = id;
}

int journal_load(struct journal *journal, struct state *state, const char *name, struct error *err)
{
	struct arena arena = ARENA_INIT;
	const char *text = "1";
	int result = state_get(state, KEY, name, &arena, &text, err);
	char *rest;

	*journal = (struct journal){ 0 };
	if (strtoul(text, &rest, 10) != 1)
		result = error_set(err, ST_USAGE, "a later release wrote the journal \"%s\"", name);
	for (uint64_t id; result > 0 && (id = strtoull(rest, &rest, 16));)
		journal_add(journal, id);
	arena_release(&arena);
	return result < 0 ? -1 : 0;
}

int journal_save(const struct journal *journal, struct state *state, const char *name,
		 struct error *err)
{
	struct buf text = BUF_INIT;
	const char *value;
	int result;

	buf_addc(&text, '1');
	for (size_t i = 0; i < ARRAY_SIZE(journal->ids); i++) {
		uint64_t id = journal->ids[(journal->next + i) % ARRAY_SIZE(journal->ids)];

		if (id)
			buf_printf(&text, " %" PRIx64, id);
	}
	value = buf_cstr(&text);
	result = text.failed ? error_oom(err) : state_put(state, KEY, name, value, err);
	buf_release(&text);
	return result;
}
