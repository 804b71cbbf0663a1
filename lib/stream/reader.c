/* What readers of every kind share. */
#include <inttypes.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "stream/reader_ops.h"

void *reader_new(size_t size, const struct reader_ops *ops, struct error *err)
{
	struct reader *reader = calloc(1, size);

	if (!reader) {
		error_oom(err);
		return NULL;
	}
	reader->ops = ops;
	reader->wake_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
	if (reader->wake_fd < 0) {
		error_errno(err, "cannot make an eventfd");
		free(reader);
		return NULL;
	}
	return reader;
}

bool reader_wait(struct reader *reader, int fd, int timeout_ms)
{
	struct pollfd fds[] = { { reader->wake_fd, POLLIN }, { fd, POLLIN } };
	eventfd_t count;

	if (poll(fds, ARRAY_SIZE(fds), timeout_ms) <= 0)
		return false;
	if (fds[0].revents)
		eventfd_read(reader->wake_fd, &count);
	return fds[1].revents != 0;
}

enum read_kind reader_next(struct reader *reader, int timeout_ms, struct reading *got,
			   struct error *err)
{
	return reader->ops->next(reader, timeout_ms, got, err);
}

enum read_kind reader_hold(struct reader *reader, int timeout_ms, struct reading *got,
			   struct error *err)
{
	if (reader->ops->hold)
		return reader->ops->hold(reader, timeout_ms, got, err);
	reader_wait(reader, -1, timeout_ms);
	return READ_IDLE;
}

enum commit_result reader_commit(struct reader *reader, int part, const struct position *done,
				 const struct position *promised, const char *note,
				 struct error *err)
{
	return reader->ops->commit(reader, part, done, promised ? promised : done, note ? note : "",
				   err);
}

void reader_restart(struct reader *reader)
{
	if (reader->ops->restart)
		reader->ops->restart(reader);
}

void reader_finish(struct reader *reader)
{
	reader->finishing = true;
}

void reader_wake(struct reader *reader)
{
	eventfd_write(reader->wake_fd, 1);
}

void reader_close(struct reader *reader)
{
	if (!reader)
		return;
	reader->ops->release(reader);
	close(reader->wake_fd);
	free(reader);
}

void reading_add_place(struct buf *out, const struct reading *got)
{
	if (got->file)
		buf_printf(out, "%s:%" PRId64, got->file, got->next.line_number);
	else
		buf_printf(out, "%s[%d]@%" PRId64, got->message.topic, got->message.partition,
			   got->message.offset);
}
