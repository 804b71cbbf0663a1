#include "prompt.h"

#include <errno.h>
#include <histedit.h>
#include <limits.h>
#include <locale.h>
#include <signal.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "base/io.h"
#include "base/settings.h"
#include "complete.h"

enum { HISTORY_ENTRIES = 1000, MOST_LISTED = 200 };

/* There is one terminal, and libedit's callbacks take no argument of ours. */
static struct {
	struct planner *planner;
	const struct runner *runner;
	struct buf entry; /* the lines so far */
} prompt;

static volatile sig_atomic_t interrupted;

static void on_interrupt(int signal)
{
	(void)signal;
	interrupted = true;
}

bool prompt_interrupted(void *unused)
{
	(void)unused;
	return interrupted;
}

static const char *prompt_text(EditLine *editor)
{
	(void)editor;
	return prompt.entry.len ? "  ...> " : "snuba> ";
}

static void list_choices(struct words choices)
{
	struct winsize size = { .ws_col = 80 };
	size_t shown = choices.count < MOST_LISTED ? choices.count : MOST_LISTED;
	size_t width = 0, across;

	ioctl(STDIN_FILENO, TIOCGWINSZ, &size);
	for (size_t i = 0; i < shown; i++)
		if (strlen(choices.items[i]) + 2 > width)
			width = strlen(choices.items[i]) + 2;
	across = width && size.ws_col > width ? size.ws_col / width : 1;
	for (size_t i = 0; i < shown; i++)
		fprintf(stderr, "%s%-*s", i % across ? "" : "\n", (int)width, choices.items[i]);
	if (shown < choices.count)
		fprintf(stderr, "\nand %zu more", choices.count - shown);
	fputc('\n', stderr);
}

/* Add what all the choices share; if that is nothing, list them. */
static unsigned char on_tab(EditLine *editor, int key)
{
	const LineInfo *line = el_line(editor);
	struct arena arena = ARENA_INIT;
	const char *text = arena_printf(&arena, "%s%.*s", buf_cstr(&prompt.entry),
					(int)(line->lastchar - line->buffer), line->buffer);
	struct completion c = { 0 };
	unsigned char outcome = CC_REFRESH_BEEP;

	(void)key;
	if (text)
		c = complete(prompt.planner, prompt.runner, &arena, str_from(text),
			     prompt.entry.len + (size_t)(line->cursor - line->buffer));
	if (c.choices.count == 1 || strlen(c.common ? c.common : "") > c.typed) {
		el_deletestr(editor, (int)c.typed);
		el_insertstr(editor, c.common);
		outcome = CC_REFRESH;
	} else if (c.choices.count) {
		list_choices(c.choices);
		outcome = CC_REDISPLAY;
	}
	arena_release(&arena);
	return outcome;
}

/* While a line is edited Ctrl-C is a key, since libedit misses a signal that comes as it draws. */
static unsigned char on_ctrl_c(EditLine *editor, int key)
{
	(void)editor;
	(void)key;
	interrupted = true;
	return CC_EOF;
}

static bool is_farewell(struct str text)
{
	text.len -= str_ends(text, ";");
	return str_is(text, "\\q") || str_is_nocase(text, "quit") || str_is_nocase(text, "exit");
}

static bool is_help(struct str text)
{
	text.len -= str_ends(text, ";");
	return str_is(text, "?") || str_is_nocase(text, "help");
}

/* Return the next entry, or nothing when the user has left. */
static struct str read_entry(EditLine *editor)
{
	buf_reset(&prompt.entry);
	for (;;) {
		struct str line, all;
		int count;

		interrupted = false;
		line = str_from(el_gets(editor, &count));
		if (!line.p && interrupted) {
			buf_reset(&prompt.entry);
			fputc('\n', stderr);
			continue;
		}
		if (!line.p) {
			fputc('\n', stderr);
			return STR("");
		}
		if (prompt.entry.len || str_trim(line).len)
			buf_add_str(&prompt.entry, line);
		all = str_trim(buf_str(&prompt.entry));
		if (is_farewell(all) || prompt.entry.failed)
			return STR("");
		if (is_help(all))
			return STR("\\?");
		if (all.len && (*all.p == '\\' || str_ends(all, ";") || !str_trim(line).len))
			return all;
	}
}

/* History is a convenience, so a home that cannot hold it is no error. */
static void remember(History *past, const char *path, struct str entry)
{
	struct buf text = BUF_INIT;
	struct error ignored;
	HistEvent event;

	buf_add_str(&text, entry);
	history(past, &event, H_ENTER, buf_cstr(&text));
	buf_release(&text);
	if (io_make_dirs(settings_home(), &ignored) == 0)
		history(past, &event, H_SAVE, path);
}

static void configure(EditLine *editor, History *past, const char *path)
{
	HistEvent event;

	history(past, &event, H_SETSIZE, HISTORY_ENTRIES);
	history(past, &event, H_SETUNIQUE, 1);
	history(past, &event, H_LOAD, path);
	el_set(editor, EL_HIST, history, past);
	el_set(editor, EL_EDITOR, "emacs");
	el_set(editor, EL_SIGNAL, 1);
	el_set(editor, EL_PROMPT, prompt_text);
	el_set(editor, EL_ADDFN, "snuba-complete", "Complete a name", on_tab);
	el_set(editor, EL_BIND, "^I", "snuba-complete", NULL);
	el_set(editor, EL_ADDFN, "snuba-cancel", "Drop the entry", on_ctrl_c);
	el_set(editor, EL_SETTY, "-d", "-intr", NULL);
	el_set(editor, EL_BIND, "^C", "snuba-cancel", NULL);
	el_set(editor, EL_BIND, "^R", "em-inc-search-prev", NULL);
	el_set(editor, EL_BIND, "^W", "ed-delete-prev-word", NULL);
	el_set(editor, EL_BIND, "\033[3~", "ed-delete-next-char", NULL);
	el_source(editor, NULL);
}

static void converse(EditLine *editor, History *past, void (*run)(void *, struct str), void *arg)
{
	char path[PATH_MAX];

	snprintf(path, sizeof(path), "%s/history", settings_home());
	configure(editor, past, path);
	fputs("End a query with \";\".  Type \"help\" for more.\n", stderr);
	for (struct str entry = read_entry(editor); entry.len; entry = read_entry(editor)) {
		remember(past, path, entry);
		run(arg, entry);
		fflush(stdout);
	}
}

int prompt_loop(struct planner *planner, const struct runner *runner,
		void (*run)(void *arg, struct str entry), void *arg, struct error *err)
{
	const struct sigaction action = { .sa_handler = on_interrupt, .sa_flags = SA_RESTART };
	EditLine *editor;
	History *past;

	setlocale(LC_CTYPE, "C.UTF-8"); /* queries are UTF-8, whatever the locale */
	sigaction(SIGINT, &action, NULL);
	prompt.planner = planner;
	prompt.runner = runner;
	editor = el_init(program_invocation_short_name, stdin, stderr, stderr);
	past = history_init();
	if (editor && past)
		converse(editor, past, run, arg);
	else
		error_oom(err);
	if (editor)
		el_end(editor);
	if (past)
		history_end(past);
	buf_release(&prompt.entry);
	return err->status ? -1 : 0;
}
