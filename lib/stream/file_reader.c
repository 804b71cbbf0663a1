/* Messages from files and pipes, one a line.  With marks, each file is a part of its own. */
#include <errno.h>
#include <inttypes.h>
#include <unistd.h>

#include "base/json_read.h"
#include "base/word.h"
#include "stream/envelope.h"
#include "stream/inputs.h"
#include "stream/lines.h"
#include "stream/reader_ops.h"

enum { FOLLOW_POLL_MS = 100 };

/* For the steps below: nothing to return yet, so go on. */
#define READ_AGAIN ((enum read_kind)(READ_END + 1))

struct file_reader {
	struct reader base;
	struct inputs inputs;
	struct lines lines;
	struct arena scratch; /* for one message */
	enum line_form form;
	bool marking; /* files are resumed or followed */

	/* Of the open file. */
	bool begun; /* its first line has been seen */
	bool within; /* a line that is too long, of which a piece has been taken */
	bool replaced; /* another has its name: leave at its end */
	bool drained; /* its end has been seen, and it is to be closed */
	struct mark *mark;
};

/* A line without what editors, shells and truncation put around it. */
static inline struct str tidy(struct str text)
{
	if (text.len && (signed char)text.p[0] <= ' ') {
		text = str_skip_bom(text);
		while (text.len && (!text.p[0] || strchr(" \t\r\n", text.p[0])))
			text = str_after(text, 1);
	}
	if (text.len && text.p[text.len - 1] == '\r')
		text.len--;
	return text;
}

static inline void place_line(const struct file_reader *f, struct line line, struct position *next)
{
	next->at = f->lines.at + (int64_t)(line.text.len + line.ended);
	next->line_number = f->lines.number;
	next->line_at = f->lines.at;
	if (f->marking)
		position_hash(next, line.text);
}

static enum read_kind differs(const struct file_reader *f, struct error *err)
{
	error_set(err, ST_USAGE,
		  "%s starts as the input that was loaded before, but lacks its line %" PRId64,
		  f->inputs.open.name, f->mark->known.line_number);
	return error_hint(err, "Give the same input again, or resume under another name.");
}

static int seek_to_mark(struct file_reader *f, struct error *err)
{
	const struct position *to = &f->mark->read;
	int fd = f->inputs.open.fd;
	char last;

	if (pread(fd, &last, 1, to->at - 1) < 1 || lseek(fd, to->at, SEEK_SET) < 0)
		return error_errno(err, "cannot read %s", f->inputs.open.name);
	lines_reset(&f->lines, to->at, to->line_number + (last == '\n'));
	f->within = last != '\n' && to->at - to->line_at == LINE_MAX_BYTES;
	f->drained = false;
	return 0;
}

/* Recognise the file by its first line, and move to where its reading stopped. */
static enum read_kind begin(struct file_reader *f, struct line first, struct reading *got,
			    struct error *err)
{
	const struct input *input = &f->inputs.open;
	struct position head;
	struct mark *mark;

	f->begun = true;
	if (lines_check_form(&f->lines, first, input->name, err) < 0)
		return READ_FAILED;
	*got = (struct reading){ .file = input->name, .note = "", .nparts = 1 };
	if (!f->marking)
		return READ_AGAIN;

	place_line(f, first, &head);
	f->mark = mark = marks_find(&f->inputs.marks, input->regular ? input->fd : -1, &head, err);
	if (!mark)
		return READ_FAILED;
	if (!*mark->path)
		mark->path = input->path;
	mark->found = input->found;
	mark_stat(mark, input->fd);
	if (input->regular && mark->read.at && seek_to_mark(f, err) < 0)
		return READ_FAILED;
	if (mark->started)
		return READ_AGAIN;
	mark->started = true;
	got->part = mark->part;
	got->next = mark->read;
	got->note = mark->note;
	return READ_START;
}

/* A pipe cannot seek, so its old lines are passed over, and checked on the way. */
static enum read_kind advance_mark(struct file_reader *f, const struct position *next,
				   struct error *err)
{
	struct mark *mark = f->mark;

	if (next->line_at < mark->known.at && next->at >= mark->known.at &&
	    !position_eq(next, &mark->known))
		return differs(f, err);
	if (next->line_at < mark->read.at)
		return READ_AGAIN;
	mark->read = *next;
	if (next->at >= mark->known.at)
		mark->known = *next;
	return READ_MESSAGE;
}

static enum read_kind unwrap(struct file_reader *f, struct reading *got, struct error *err)
{
	const struct message line = got->message;
	int result;

	arena_reset(&f->scratch);
	if (f->form == LINES_ENVELOPES)
		result =
			envelope_read(line.payload, &f->scratch, &got->message, &got->storage, err);
	else
		result = base64_decode(str_trim(line.payload), &f->scratch, &got->message.payload,
				       err);
	if (result == 0)
		return READ_MESSAGE;
	got->message = line;
	return err->status == ST_REJECTED ? READ_BAD : READ_FAILED;
}

ALWAYS_INLINE enum read_kind take(struct file_reader *f, struct line line, struct reading *got,
				  struct error *err)
{
	struct str payload = f->within ? line.text : tidy(line.text);
	bool too_long = f->within || line.cut;
	enum read_kind kind;

	if (!payload.len) {
		f->within = false;
		lines_pass(&f->lines, line);
		return READ_AGAIN;
	}
	if (!f->begun)
		return begin(f, line, got, err);
	got->part = f->mark ? f->mark->part : 0;
	got->at = f->lines.at;
	got->file = f->inputs.open.name;
	got->storage = (struct str){ 0 };
	got->message = (struct message){ payload, .topic = got->file, .offset = f->lines.number };
	place_line(f, line, &got->next);
	lines_pass(&f->lines, line);
	f->within = line.cut;
	if (f->mark && (kind = advance_mark(f, &got->next, err)) != READ_MESSAGE)
		return kind;
	if (too_long) {
		got->message.payload = line.text;
		error_set(err, ST_REJECTED,
			  "the line is longer than %d MiB; this is its piece from byte %" PRId64
			  " of the input",
			  LINE_MAX_BYTES >> 20, got->at);
		return READ_BAD;
	}
	return f->form <= LINES_JSON ? READ_MESSAGE : unwrap(f, got, err);
}

/* Whether a last line that has no LF can be taken now, or its writer may still be at work. */
static bool is_complete(struct file_reader *f, struct line line)
{
	struct str text = tidy(line.text);
	struct error ignored;
	struct json j;

	if (!f->marking || f->inputs.open.rotated || f->replaced)
		return true;
	if (f->within || !text.len)
		return !f->within;
	if (f->lines.layout == LAYOUT_UNKNOWN)
		return !f->inputs.open.followed;
	arena_reset(&f->scratch);
	json_init(&j, text, &f->scratch);
	json_skip(&j);
	return strchr("{[", text.p[0]) && json_finish(&j, &ignored) == 0;
}

static enum read_kind leave_file(struct file_reader *f, bool again, struct reading *got)
{
	const struct mark *mark = f->mark;

	inputs_close(&f->inputs, again);
	f->mark = NULL;
	if (!mark)
		return READ_AGAIN;
	got->part = mark->part;
	got->next = mark->read;
	/* A truncated file goes on in its copy, so it has not ended. */
	return again && !f->replaced ? READ_AGAIN : READ_CAUGHT_UP;
}

static enum read_kind at_end(struct file_reader *f, int timeout_ms, struct reading *got,
			     struct error *err)
{
	const struct input *input = &f->inputs.open;
	struct line rest = lines_rest(&f->lines);

	if (rest.text.len && is_complete(f, rest))
		return take(f, rest, got, err);
	if (input->followed && !f->replaced) {
		f->drained = false;
		f->replaced = inputs_replaced(&f->inputs);
		if (f->replaced)
			return READ_AGAIN;
		reader_wait(&f->base, -1,
			    timeout_ms < FOLLOW_POLL_MS ? timeout_ms : FOLLOW_POLL_MS);
		return READ_IDLE;
	}
	if (f->mark && f->lines.at < f->mark->known.at)
		return differs(f, err);
	if (rest.text.len)
		report(&f->inputs.options->reporter,
		       "%s:%" PRId64 ": the last line is unfinished, and is left for the next run",
		       input->name, f->lines.number);
	if (f->mark)
		f->mark->whole = f->replaced || input->rotated;
	return leave_file(f, f->replaced, got);
}

/* Whether the file was cut back since the last read, even if it has grown again. */
static bool was_truncated(const struct file_reader *f)
{
	int fd = f->inputs.open.fd;
	struct stat st;

	if (!f->marking || !f->inputs.open.regular)
		return false;
	if (f->mark && !file_holds(fd, &f->mark->read))
		return true;
	return fstat(fd, &st) == 0 && st.st_size < lseek(fd, 0, SEEK_CUR);
}

static enum read_kind open_next(struct file_reader *f, int timeout_ms, struct error *err)
{
	switch (inputs_open(&f->inputs, err)) {
	case INPUT_FAILED:
		return READ_FAILED;
	case INPUT_NO_MORE:
		return READ_END;
	case INPUT_ABSENT:
		reader_wait(&f->base, -1,
			    timeout_ms < FOLLOW_POLL_MS ? timeout_ms : FOLLOW_POLL_MS);
		return READ_IDLE;
	case INPUT_OPEN:
		break;
	}
	f->lines.layout = f->form == LINES_JSON ? LAYOUT_UNKNOWN : LAYOUT_LINES;
	lines_reset(&f->lines, 0, 1);
	f->begun = f->within = f->replaced = f->drained = false;
	return READ_AGAIN;
}

static enum read_kind refill(struct file_reader *f, int timeout_ms, struct reading *got,
			     struct error *err)
{
	const struct input *input = &f->inputs.open;
	ssize_t count;

	if (f->base.finishing)
		return READ_END;
	if (input->fd < 0)
		return open_next(f, timeout_ms, err);
	if (f->drained)
		return at_end(f, timeout_ms, got, err);
	if (!input->regular && !reader_wait(&f->base, input->fd, timeout_ms))
		return READ_IDLE;
	count = lines_fill(&f->lines, input->fd);
	if (count < 0)
		return errno == EINTR || errno == EAGAIN
			       ? READ_IDLE
			       : error_errno(err, "cannot read %s", input->name);
	if (was_truncated(f)) {
		lines_reset(&f->lines, 0, 1);
		return leave_file(f, true, got);
	}
	if (f->mark && count)
		mark_stat(f->mark, input->fd);
	f->drained = !count;
	return READ_AGAIN;
}

static enum read_kind file_next(struct reader *reader, int timeout_ms, struct reading *got,
				struct error *err)
{
	struct file_reader *f = (struct file_reader *)reader;
	enum read_kind kind;
	struct line line;

	do
		kind = lines_peek(&f->lines, &line) ? take(f, line, got, err)
						    : refill(f, timeout_ms, got, err);
	while (kind == READ_AGAIN);
	return kind;
}

static enum commit_result file_commit(struct reader *reader, int part, const struct position *done,
				      const struct position *promised, const char *note,
				      struct error *err)
{
	const struct inputs *inputs = &((struct file_reader *)reader)->inputs;
	const struct bookmarks *bookmarks = inputs->options->bookmarks;

	if (!bookmarks)
		return COMMIT_DONE;
	return mark_save(inputs->marks.list[part], bookmarks, done, promised, note, err);
}

static void file_release(struct reader *reader)
{
	struct file_reader *f = (struct file_reader *)reader;

	inputs_release(&f->inputs);
	buf_release(&f->lines.buf);
	arena_release(&f->scratch);
}

struct reader *reader_open_files(const struct file_options *options, struct error *err)
{
	static const struct reader_ops ops = { file_next, NULL, file_commit, NULL, file_release };
	struct file_reader *f = reader_new(sizeof(*f), &ops, err);

	if (!f)
		return NULL;
	f->form = options->form;
	f->marking = options->follow || options->bookmarks;
	if (inputs_init(&f->inputs, options, err) < 0) {
		reader_close(&f->base);
		return NULL;
	}
	return &f->base;
}
