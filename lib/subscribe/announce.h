/* An evaluation that is done, as a record or a line of text; see snuba-records(5). */
#ifndef SUBSCRIBE_ANNOUNCE_H
#define SUBSCRIBE_ANNOUNCE_H

#include "subscribe/evaluation.h"

/* The groups in which the condition has started and stopped holding, as JSON arrays. */
struct turn {
	struct str started, stopped;
	size_t nstarted, nstopped;
};

/* Compare with what held in the window before.  The turn lives in the evaluation's arena. */
int turn_find(struct evaluation *e, struct str held, struct turn *turn, struct error *err);

static inline bool turn_is_news(const struct turn *turn)
{
	return turn->nstarted || turn->nstopped;
}

enum announce_form { ANNOUNCE_JSON, ANNOUNCE_TEXT };

/* Their names, ending in NULL. */
extern const char *const announce_forms[];

/* Append it, with no newline.  The JSON is upstream's result message. */
void announce(struct buf *out, enum announce_form form, struct evaluation *e,
	      const struct turn *turn);

#endif
