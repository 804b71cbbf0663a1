/* The commands of snuba-subscribe, one file for each group of them. */
#ifndef CMD_SUBSCRIBE_H
#define CMD_SUBSCRIBE_H

#include "cli.h"
#include "subscribe/subject.h"

struct subscribe_command {
	const char *name;
	struct cli_tool tool;

	/* Errors that it has not reported itself are left in err. */
	void (*run)(struct cli_list operands, struct arena *arena, struct error *err);
};

extern const struct subscribe_command add_command, rm_command, backtest_command;
extern const struct subscribe_command list_command, why_command, run_command;

/* Open the catalog and the stores, which last until the command returns.  NULL if that fails. */
struct services *subscribe_services(bool explicit_only, struct error *err);

/* Add Kafka to them.  brokers is as for kafka_open(). */
int subscribe_use_kafka(const char *brokers, struct error *err);

/* The value of an option that takes whole seconds, or exit as for wrong usage. */
int64_t whole_seconds(const char *option, int64_t ms);

#endif
