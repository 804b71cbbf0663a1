/* Command lines, --help, and the signals that stop a daemon. */
#include "cli.h"

#include <errno.h>
#include <fcntl.h>
#include <getopt.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/number.h"
#include "base/settings.h"
#include "base/suggest.h"
#include "base/time.h"

enum { MAX_OPTIONS = 96, HELP_COLUMN = 30, FIRST_CODE = 256 };

static bool want_help, want_version;

static const struct cli_option standard_options[] = {
	{ "help", 'h', NULL, "show this help", .flag = &want_help },
	{ "version", 'V', NULL, "show the version", .flag = &want_version },
	{ 0 },
};

/* The tool's options and the standard ones, in one list. */
static const struct cli_option *options[MAX_OPTIONS];
static size_t noptions;
static struct arena arena;

static void collect(const struct cli_option *table)
{
	for (; table && (table->name || table->more); table++)
		if (table->more)
			collect(table->more);
		else if (noptions < MAX_OPTIONS)
			options[noptions++] = table;
}

static _Noreturn void exit_with(struct error *err)
{
	if (err->status == ST_USAGE && !err->hint[0])
		error_hint(err, "See \"%s --help\".", program_invocation_short_name);
	exit(cli_finish(err));
}

void cli_usage(const char *format, ...)
{
	struct error err = ERROR_INIT;
	va_list args;

	va_start(args, format);
	error_vset(&err, ST_USAGE, format, args);
	va_end(args);
	exit_with(&err);
}

void cli_out_of_memory(void)
{
	struct error err = ERROR_INIT;

	error_oom(&err);
	exit_with(&err);
}

int cli_choose(const char *what, const char *word, const char *const *choices)
{
	struct error err = ERROR_INIT;
	struct buf known = BUF_INIT;

	for (int i = 0; choices[i]; i++)
		if (str_is_nocase(str_from(word), choices[i]))
			return i;
	suggest_list(&known, choices);
	error_set(&err, ST_USAGE, "%s must be %s, not \"%s\"", what, buf_cstr(&known), word);
	buf_release(&known);
	suggest_among(str_from(word), choices, &err);
	exit_with(&err);
}

/* Print each line of text, the first after lead and the others aligned with it. */
static void print_lines(const char *lead, const char *name, const char *text)
{
	struct str rest = str_from(text), line;

	for (const char *shown = lead; str_split(&rest, '\n', &line); shown = "")
		printf("%*s%s%s%.*s\n", (int)strlen(lead), shown, name, *name ? " " : "",
		       STR_ARG(line));
}

static void print_help(const struct cli_tool *tool)
{
	print_lines("Usage: ", tool->name, tool->usage);
	printf("%s\n\n", tool->summary);
	for (size_t i = 0; i < noptions; i++) {
		const struct cli_option *o = options[i];
		int width;

		if (!o->help)
			continue;
		width = o->letter ? printf("  -%c, ", o->letter) : printf("      ");
		width += printf("--%s%s%s", o->name, o->arg ? " " : "", o->arg ? o->arg : "");
		if (width > HELP_COLUMN - 2) {
			putchar('\n');
			width = 0;
		}
		printf("%*s%s\n", HELP_COLUMN - width, "", o->help);
	}
	putchar('\n');
	print_lines("Example: ", "", tool->example);
	printf("See %s(1).\n", tool->name);
}

static void append(struct cli_list *list, const char *item)
{
	const char **slot = ARENA_PUSH(&arena, list->items, list->count);

	if (!slot)
		cli_out_of_memory();
	*slot = item;
}

static void store(const struct cli_option *o, const char *arg)
{
	const char *wanted = NULL;
	char dashed[64];

	snprintf(dashed, sizeof(dashed), "--%s", o->name);
	if (o->flag)
		*o->flag = true;
	else if (o->text)
		*o->text = arg;
	else if (o->list)
		append(o->list, arg);
	else if (o->choice)
		*o->choice = cli_choose(dashed, arg, o->choices);
	else if (o->count && (!parse_i64(str_from(arg), o->count) || *o->count < 0))
		wanted = "a whole number";
	else if (o->duration_ms && !parse_duration(str_from(arg), o->duration_ms))
		wanted = "a length of time such as 30s, 15m or 7d";
	else if (o->size && !parse_size(str_from(arg), o->size))
		wanted = "a size such as 512K or 50G";
	if (wanted)
		cli_usage("%s takes %s, not \"%s\"", dashed, wanted, arg);
}

/* The option for which getopt_long() returned code, or NULL. */
static const struct cli_option *option_for(int code)
{
	for (size_t i = 0; code && i < noptions; i++)
		if (code == FIRST_CODE + (int)i || code == options[i]->letter)
			return options[i];
	return NULL;
}

static _Noreturn void refuse_option(const char *word)
{
	const struct cli_option *o = option_for(optopt);
	struct suggest near = { .word = { word + 2, 0 } };
	struct error err = ERROR_INIT;

	if (o)
		cli_usage("--%s %s", o->name, o->flag ? "takes no value" : "needs a value");
	if (optopt)
		cli_usage("unknown option \"-%c\"", optopt);
	near.word.len = strcspn(near.word.p, "=");
	for (size_t i = 0; i < noptions; i++)
		suggest_offer(&near, str_from(options[i]->name));
	error_set(&err, ST_USAGE, "unknown option \"--%.*s\"", STR_ARG(near.word));
	if (near.best.len)
		error_hint(&err, "Did you mean \"--%.*s\"?", STR_ARG(near.best));
	exit_with(&err);
}

static void read_options(int argc, char **argv)
{
	struct option longs[MAX_OPTIONS + 1] = { 0 };
	char letters[2 * MAX_OPTIONS + 1] = "", *end = letters;
	int code;

	for (size_t i = 0; i < noptions; i++) {
		const struct cli_option *o = options[i];

		longs[i] = (struct option){ o->name, !o->flag, NULL, FIRST_CODE + (int)i };
		if (o->letter)
			end = mempcpy(end, (char[]){ o->letter, ':' }, o->flag ? 1 : 2);
	}
	opterr = 0;
	while ((code = getopt_long(argc, argv, letters, longs, NULL)) != -1) {
		const struct cli_option *o = option_for(code);

		if (!o)
			refuse_option(argv[optind - 1]);
		store(o, optarg);
	}
}

void cli_on_stop(void (*handler)(int number))
{
	const struct sigaction once = { .sa_handler = handler,
					.sa_flags = SA_RESETHAND | SA_RESTART };

	sigaction(SIGTERM, &once, NULL);
	sigaction(SIGINT, &once, NULL);
}

/*
 * A standard descriptor that is closed would go to the next file or socket, and our output with it.
 * Opened the wrong way round, it still fails when it is used.
 */
static void hold_standard_descriptors(void)
{
	for (int fd = 0; fd < 3; fd++)
		if (fcntl(fd, F_GETFD) < 0)
			open("/dev/null", fd ? O_RDONLY : O_WRONLY);
}

struct cli_list cli_parse(const struct cli_tool *tool, int argc, char **argv)
{
	struct error err = ERROR_INIT;

	hold_standard_descriptors();
	program_invocation_short_name = (char *)tool->name;
	collect(tool->options);
	collect(standard_options);
	read_options(argc, argv);
	if (want_help)
		print_help(tool);
	else if (want_version)
		printf("%s %s (matches Sentry %s)\n", tool->name, PACKAGE_VERSION, SENTRY_RELEASE);
	if (want_help || want_version || settings_load(&err) < 0)
		exit(cli_finish(&err));
	return (struct cli_list){ (const char **)argv + optind, (size_t)(argc - optind) };
}
