/* SHOW TABLES, DESCRIBE and DROP TABLE. */
#ifndef RUN_COMMAND_H
#define RUN_COMMAND_H

#include "run/run.h"

/*
 * As run_prepare(), for a request that is no query.  Returns 1 if the statement is to be run, and 0
 * if the command is done and has no result.
 */
int run_command(const struct runner *runner, struct planner *planner, const struct request *req,
		const struct run_options *options, struct arena *arena, struct statement *statement,
		struct error *err);

#endif
