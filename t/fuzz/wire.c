#include "wire.h"

#include <arpa/inet.h>
#include <errno.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static wire_answerer *answerer;

static struct sockaddr_in loopback(unsigned long port)
{
	return (struct sockaddr_in){ AF_INET, htons(port), { htonl(INADDR_LOOPBACK) } };
}

int wire_connect(const char *url)
{
	struct sockaddr_in address = loopback(strtoul(strrchr(url, ':') + 1, NULL, 10));
	int fd = socket(AF_INET, SOCK_STREAM, 0);

	REQUIRE(fd >= 0 && connect(fd, (struct sockaddr *)&address, sizeof(address)) == 0);
	return fd;
}

void wire_send(int fd, struct str bytes)
{
	for (ssize_t sent; bytes.len && (sent = send(fd, bytes.p, bytes.len, MSG_NOSIGNAL)) > 0;)
		bytes = str_after(bytes, (size_t)sent);
}

bool wire_receive(int fd, struct buf *message, struct str *head, struct str *body)
{
	static const char name[] = "\r\nContent-Length:";

	for (buf_reset(message);;) {
		ssize_t got = read(fd, buf_reserve(message, 1 << 16), 1 << 16);
		const char *text, *end, *length;

		if (got < 0 && errno == EINTR) /* libFuzzer's alarm */
			continue;
		if (got <= 0)
			return false;
		message->len += (size_t)got;
		text = buf_cstr(message);
		if (!(end = strstr(text, "\r\n\r\n")))
			continue;
		*head = (struct str){ text, (size_t)(end - text) + 4 };
		*body = str_after(buf_str(message), head->len);
		length = memmem(text, head->len, name, strlen(name));
		if (!length || body->len >= strtoul(length + strlen(name), NULL, 10))
			return true;
	}
}

static void detach(void *(*run)(void *), int fd)
{
	pthread_t thread;

	REQUIRE(pthread_create(&thread, NULL, run, (void *)(intptr_t)fd) == 0);
	pthread_detach(thread);
}

static void *converse(void *arg)
{
	struct buf request = BUF_INIT, reply = BUF_INIT;
	int fd = (int)(intptr_t)arg;
	struct str head, body;

	for (bool stay = true; stay && wire_receive(fd, &request, &head, &body);
	     buf_reset(&reply)) {
		stay = answerer(head, body, &reply);
		wire_send(fd, buf_str(&reply));
	}
	close(fd);
	buf_release(&request);
	buf_release(&reply);
	return NULL;
}

static void *welcome(void *listener)
{
	for (int fd;;)
		if ((fd = accept((int)(intptr_t)listener, NULL, NULL)) >= 0)
			detach(converse, fd);
	return NULL;
}

void wire_stand_in(wire_answerer *answer)
{
	struct sockaddr_in address = loopback(0);
	socklen_t size = sizeof(address);
	int fd = socket(AF_INET, SOCK_STREAM, 0);
	char port[8];

	REQUIRE(fd >= 0 && !bind(fd, (struct sockaddr *)&address, size) && !listen(fd, 16) &&
		!getsockname(fd, (struct sockaddr *)&address, &size));
	snprintf(port, sizeof(port), "%u", ntohs(address.sin_port));
	setenv("CLICKHOUSE_HOST", "127.0.0.1", 1);
	setenv("CLICKHOUSE_HTTP_PORT", port, 1);
	unsetenv("REDIS_HOST");
	unsetenv("DEFAULT_BROKERS");
	answerer = answer;
	detach(welcome, fd);
}
