/* What every tool shares: options, --help, error reports, standard output and the exit status. */
#ifndef CMD_CLI_H
#define CMD_CLI_H

#include "base/source.h"

/* A list that lives as long as the process. */
struct cli_list {
	const char **items;
	size_t count;
};

/* Set one of the pointers; it says what the option takes, and where that goes. */
struct cli_option {
	const char *name; /* without its dashes */
	char letter; /* or 0 */
	const char *arg; /* what --help calls the argument */
	const char *help; /* NULL leaves the option out of --help */
	bool *flag;
	const char **text;
	struct cli_list *list; /* the option may be repeated */
	int64_t *count; /* a whole number, 0 or more */
	int64_t *duration_ms; /* "90", "15m", "7d" */
	uint64_t *size; /* "50G" */
	int *choice; /* an index into choices, which ends in NULL */
	const char *const *choices;
	const struct cli_option *more; /* no option, but a table that several tools share */
};

struct cli_tool {
	const char *name;
	const char *usage; /* what follows the name; each further line is another form */
	const char *summary; /* a sentence, or a few lines */
	const char *example; /* a command, or one a line */
	const struct cli_option *options; /* ends in { 0 } */
};

/*
 * Parse the command line, load the settings, and return the operands.  Options may follow operands.
 * After --help or --version, or on wrong usage or a bad settings file, this exits.
 */
struct cli_list cli_parse(const struct cli_tool *tool, int argc, char **argv);

/* The index of a word in a list that ends in NULL; if it is not there, exit as for wrong usage. */
int cli_choose(const char *what, const char *word, const char *const *choices);

/* Report wrong usage, and exit with ST_USAGE. */
_Noreturn void cli_usage(const char *format, ...) PRINTF_LIKE(1, 2);

/* Report that, and exit with ST_SERVICE. */
_Noreturn void cli_out_of_memory(void);

/*
 * Print an error, at its place if src is not NULL, and remember its status for cli_finish().
 * Returns -1.  This and cli_note() write each message whole, and may be called from any thread.
 */
int cli_report(const struct source *src, const struct error *err);

/* Print "TOOL: TEXT" on standard error. */
void cli_note(const char *format, ...) PRINTF_LIKE(1, 2);

/* If standard error is a terminal, show a line that the next message replaces; NULL removes it. */
void cli_progress(const char *format, ...) PRINTF_LIKE(1, 2);

/* Call a handler at the first SIGTERM or SIGINT.  The same signal again ends the process. */
void cli_on_stop(void (*handler)(int number));

/* Make the exit status at least this bad. */
void cli_set_status(enum status status);

/* Write to standard output, through stdio.  The second form also checks and empties the buffer. */
int cli_write(struct str bytes, struct error *err);
int cli_write_buf(struct buf *out, struct error *err);

/*
 * End main(): report err, if it is not NULL and is set, flush standard output, and return the
 * worst status so far.
 */
int cli_finish(const struct error *err);

#endif
