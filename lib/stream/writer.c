#include "stream/writer.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/io.h"
#include "base/time.h"
#include "stream/client.h"

struct writer {
	char *name;

	/* A file, or -1. */
	int fd;
	bool regular; /* and opened by its name */
	struct buf lines;

	/* A topic. */
	struct kafka *kafka;
	rd_kafka_t *producer;
	struct deliveries deliveries;
};

static struct writer *new_writer(const char *name, struct error *err)
{
	struct writer *writer = calloc(1, sizeof(*writer));

	if (!writer || !(writer->name = strdup(name))) {
		free(writer);
		error_oom(err);
		return NULL;
	}
	writer->fd = -1;
	return writer;
}

/* A line that a crash has cut short must not spoil the next one. */
static int end_last_line(const struct writer *writer, struct error *err)
{
	int fd = open(writer->name, O_RDONLY | O_CLOEXEC), result = 0;
	char last = '\n';

	if (fd < 0)
		return 0;
	flock(fd, LOCK_EX);
	if (lseek(fd, -1, SEEK_END) >= 0 && read(fd, &last, 1) == 1 && last != '\n')
		result = io_write(writer->fd, writer->name, STR("\n"), err);
	close(fd);
	return result;
}

struct writer *writer_open_file(const char *path, struct error *err)
{
	bool standard = !strcmp(path, "-");
	struct writer *writer = new_writer(standard ? "standard output" : path, err);
	struct stat st;

	if (!writer)
		return NULL;
	writer->fd = standard ? fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0)
			      : open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
	if (writer->fd < 0 || fstat(writer->fd, &st) < 0) {
		error_errno(err, "cannot write %s", writer->name);
	} else {
		writer->regular = !standard && S_ISREG(st.st_mode);
		if (!writer->regular || end_last_line(writer, err) == 0)
			return writer;
	}
	writer_close(writer);
	return NULL;
}

struct writer *writer_open_topic(struct kafka *kafka, const char *topic, struct error *err)
{
	rd_kafka_t *producer = kafka_producer(kafka, err);
	struct writer *writer = producer ? new_writer(topic, err) : NULL;

	if (writer) {
		writer->kafka = kafka;
		writer->producer = producer;
	}
	return writer;
}

static void put_line(struct writer *writer, struct str payload)
{
	struct str line;

	for (bool first = true; str_split(&payload, '\n', &line); first = false) {
		if (!first)
			buf_addc(&writer->lines, ' ');
		buf_add_str(&writer->lines, line);
	}
	buf_addc(&writer->lines, '\n');
}

static rd_kafka_resp_err_t produce(struct writer *writer, const struct message *message)
{
	rd_kafka_headers_t *headers = rd_kafka_headers_new(message->nheaders);
	rd_kafka_resp_err_t code;

	for (size_t i = 0; i < message->nheaders; i++) {
		const struct message_header *h = &message->headers[i];

		rd_kafka_header_add(headers, h->name.p, (ssize_t)h->name.len, h->value.p,
				    (ssize_t)h->value.len);
	}
	/* A full queue empties within the time that its messages have. */
	while ((code = rd_kafka_producev(
			writer->producer, RD_KAFKA_V_TOPIC(writer->name),
			RD_KAFKA_V_MSGFLAGS(RD_KAFKA_MSG_F_COPY),
			RD_KAFKA_V_VALUE((void *)message->payload.p, message->payload.len),
			RD_KAFKA_V_KEY(message->key.p, message->key.len),
			RD_KAFKA_V_HEADERS(headers), RD_KAFKA_V_OPAQUE(&writer->deliveries),
			RD_KAFKA_V_END)) == RD_KAFKA_RESP_ERR__QUEUE_FULL)
		sleep_ms(10);
	if (code)
		rd_kafka_headers_destroy(headers);
	return code;
}

static void count(struct writer *writer, int change, rd_kafka_resp_err_t failure)
{
	pthread_mutex_lock(&writer->kafka->lock);
	writer->deliveries.pending += (size_t)change;
	if (!writer->deliveries.failure)
		writer->deliveries.failure = failure;
	pthread_mutex_unlock(&writer->kafka->lock);
}

void writer_put(struct writer *writer, const struct message *message)
{
	rd_kafka_resp_err_t code;

	if (!writer->kafka) {
		put_line(writer, message->payload);
		return;
	}
	count(writer, 1, RD_KAFKA_RESP_ERR_NO_ERROR);
	code = produce(writer, message);
	if (code)
		count(writer, -1, code);
}

/* All of the lines or none.  The lock keeps another writer's from being cut off with ours. */
static int append_whole(const struct writer *writer, struct str lines, struct error *err)
{
	off_t size;
	int result;

	flock(writer->fd, LOCK_EX);
	size = lseek(writer->fd, 0, SEEK_END);
	result = io_write(writer->fd, writer->name, lines, err);
	if (result < 0 && ftruncate(writer->fd, size) < 0)
		error_hint(err, "Its last line may be cut short.");
	flock(writer->fd, LOCK_UN);
	return result;
}

int writer_append(struct writer *writer, struct str lines, struct error *err)
{
	if (!lines.len)
		return 0;
	if ((writer->regular ? append_whole(writer, lines, err)
			     : io_write(writer->fd, writer->name, lines, err)) < 0)
		return -1;
	if (fdatasync(writer->fd) < 0 && errno != EINVAL)
		return error_errno(err, "cannot write %s", writer->name);
	return 0;
}

static int flush_file(struct writer *writer, struct error *err)
{
	int result = buf_check(&writer->lines, err);

	if (!result)
		result = writer_append(writer, buf_str(&writer->lines), err);
	buf_reset(&writer->lines);
	return result;
}

static rd_kafka_resp_err_t await_deliveries(struct writer *writer)
{
	struct kafka *kafka = writer->kafka;
	rd_kafka_resp_err_t failure;

	pthread_mutex_lock(&kafka->lock);
	while (writer->deliveries.pending)
		pthread_cond_wait(&kafka->delivered, &kafka->lock);
	failure = writer->deliveries.failure;
	writer->deliveries.failure = RD_KAFKA_RESP_ERR_NO_ERROR;
	pthread_mutex_unlock(&kafka->lock);
	return failure;
}

int writer_flush(struct writer *writer, struct error *err)
{
	rd_kafka_resp_err_t code;

	if (!writer->kafka)
		return flush_file(writer, err);
	code = await_deliveries(writer);
	if (!code)
		return 0;
	kafka_fail(writer->kafka, code, err, "cannot write to topic \"%s\"", writer->name);
	if (code == RD_KAFKA_RESP_ERR_MSG_SIZE_TOO_LARGE ||
	    code == RD_KAFKA_RESP_ERR_INVALID_RECORD)
		err->status = ST_REJECTED;
	return -1;
}

void writer_close(struct writer *writer)
{
	if (!writer)
		return;
	if (writer->kafka)
		await_deliveries(writer);
	if (writer->fd >= 0)
		close(writer->fd);
	buf_release(&writer->lines);
	free(writer->name);
	free(writer);
}
