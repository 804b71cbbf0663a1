/* The command line of snuba-consume. */
#ifndef CMD_CONSUME_OPTIONS_H
#define CMD_CONSUME_OPTIONS_H

#include "cli.h"
#include "consume/tasks.h"

struct consume_args {
	struct consume_options options; /* all that needs nothing opened */
	struct task_wishes wishes;
	bool kafka;
	struct cli_list brokers, commit_log_brokers, replacement_brokers, outcomes_brokers;
};

/* On wrong usage, this exits. */
struct consume_args *consume_parse(int argc, char **argv);

#endif
