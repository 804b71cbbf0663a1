/*
 * The ids of the replacements that were applied last.  In the state store it is the format's
 * version, "1", and then each id in hexadecimal after a space, oldest first.
 */
#ifndef REPLACE_JOURNAL_H
#define REPLACE_JOURNAL_H

#include "replace/replace.h"
#include "replace/replacement.h"

struct journal {
	uint64_t ids[REPLACER_JOURNAL_MAX]; /* a ring; 0 is no id */
	size_t next;
};

/*
 * A merge is known by its transaction.  Others are known by their text and their first place, if
 * by_place says that places last.  Returns 0 for a replacement that cannot be known again.
 */
uint64_t journal_id(const struct replacement *r, const struct message *message, bool by_place);

bool journal_has(const struct journal *journal, uint64_t id);
void journal_add(struct journal *journal, uint64_t id);

int journal_load(struct journal *journal, struct state *state, const char *name, struct error *err);
int journal_save(const struct journal *journal, struct state *state, const char *name,
		 struct error *err);

#endif
