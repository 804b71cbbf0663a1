/* Answering a query that a person has asked, under the same limits, cache and log as Sentry's. */
#ifndef API_QUERY_H
#define API_QUERY_H

#include "api/exchange.h"
#include "render/render.h"

struct question {
	struct request request; /* not yet parsed; its scope stands in for MQL's context */
	enum format format; /* FORMAT_JSON or FORMAT_CSV */
	int64_t max_rows; /* 0 for no limit */
	bool explain; /* do not run it, but reply {"passes", "sql"} */
};

void answer_question(struct exchange *x, const struct question *question);

#endif
