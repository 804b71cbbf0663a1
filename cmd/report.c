/* Standard output, standard error and the exit status; see cli.h. */
#include <errno.h>
#include <stdio.h>
#include <unistd.h>

#include "base/utf8.h"
#include "cli.h"

/* Both are guarded by standard error's lock. */
static enum status worst;
static bool progress_shown;

static bool output_failed;

void cli_set_status(enum status status)
{
	flockfile(stderr);
	if (status > worst)
		worst = status;
	funlockfile(stderr);
}

/* Print a message in place of the progress line, and release it. */
static void print_message(struct buf *text, bool is_progress)
{
	flockfile(stderr);
	if (progress_shown)
		fputs("\r\033[K", stderr);
	fputs(text->failed ? "out of memory\n" : buf_cstr(text), stderr);
	progress_shown = is_progress;
	funlockfile(stderr);
	buf_release(text);
}

static PRINTF_LIKE(2, 0) void add_note(struct buf *text, const char *format, va_list args)
{
	struct buf raw = BUF_INIT;

	buf_vprintf(&raw, format, args);
	buf_printf(text, "%s: ", program_invocation_short_name);
	utf8_add_printable(text, buf_str(&raw));
	buf_release(&raw);
}

void cli_note(const char *format, ...)
{
	struct buf text = BUF_INIT;
	va_list args;

	va_start(args, format);
	add_note(&text, format, args);
	va_end(args);
	buf_addc(&text, '\n');
	print_message(&text, false);
}

void cli_progress(const char *format, ...)
{
	struct buf text = BUF_INIT;
	va_list args;

	if (!isatty(STDERR_FILENO))
		return;
	if (format) {
		buf_adds(&text, "\033[?7l"); /* a line that wrapped could not be taken back */
		va_start(args, format);
		add_note(&text, format, args);
		va_end(args);
		buf_adds(&text, "\033[?7h");
	}
	print_message(&text, format != NULL);
}

int cli_report(const struct source *src, const struct error *err)
{
	struct buf text = BUF_INIT;

	buf_printf(&text, "%s: ", program_invocation_short_name);
	source_describe(&text, src, err);
	print_message(&text, false);
	cli_set_status(err->status);
	return -1;
}

static int fail_output(struct error *err)
{
	output_failed = true;
	return error_errno(err, "cannot write standard output");
}

int cli_write(struct str bytes, struct error *err)
{
	return bytes.len && !fwrite(bytes.p, bytes.len, 1, stdout) ? fail_output(err) : 0;
}

int cli_write_buf(struct buf *out, struct error *err)
{
	int result = buf_check(out, err) < 0 ? -1 : cli_write(buf_str(out), err);

	buf_reset(out);
	return result;
}

int cli_finish(const struct error *err)
{
	struct error output = ERROR_INIT;

	if (!output_failed && (fflush(stdout) == EOF || ferror(stdout)))
		fail_output(&output);
	if (progress_shown)
		cli_progress(NULL);
	if (err && err->status)
		cli_report(NULL, err);
	if (output.status)
		cli_report(NULL, &output);
	return (int)worst;
}
