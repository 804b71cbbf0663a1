/* snuba-query's prompt: line editing, history and completion. */
#ifndef CMD_PROMPT_H
#define CMD_PROMPT_H

#include "run/run.h"

/*
 * Read from the terminal until its end or "quit", and hand each entry to run().  An entry is a
 * line that starts with a backslash, or text up to a final semicolon or an empty line.
 */
int prompt_loop(struct planner *planner, const struct runner *runner,
		void (*run)(void *arg, struct str entry), void *arg, struct error *err);

/* Whether Ctrl-C has been pressed since the entry was read; a run's cancelled(). */
bool prompt_interrupted(void *unused);

#endif
