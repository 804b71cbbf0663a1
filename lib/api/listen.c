#include "api/listen.h"

#include <arpa/inet.h>
#include <netdb.h>
#include <stdio.h>
#include <unistd.h>

#include "base/number.h"

struct authority {
	char host[256]; /* without brackets */
	const char *port; /* NULL if there is none */
};

static bool split_authority(const char *text, struct authority *a)
{
	bool bracketed = *text == '[';
	size_t len = strcspn(text + bracketed, bracketed ? "]" : ":");
	const char *rest = text + bracketed + len;
	uint64_t port;

	if (!len || len >= sizeof(a->host) || (bracketed && *rest++ != ']'))
		return false;
	*(char *)mempcpy(a->host, text + bracketed, len) = '\0';
	a->port = *rest ? rest + 1 : NULL;
	return !*rest ||
	       (*rest == ':' && parse_u64(str_from(a->port), &port) && port <= UINT16_MAX);
}

bool host_is_loopback(const char *authority)
{
	struct authority a;
	struct in_addr v4;
	struct in6_addr v6;

	if (!split_authority(authority, &a))
		return false;
	if (inet_pton(AF_INET, a.host, &v4) == 1)
		return ntohl(v4.s_addr) >> 24 == IN_LOOPBACKNET;
	if (inet_pton(AF_INET6, a.host, &v6) == 1)
		return IN6_IS_ADDR_LOOPBACK(&v6) ||
		       (IN6_IS_ADDR_V4MAPPED(&v6) && v6.s6_addr[12] == IN_LOOPBACKNET);
	return str_is_nocase(str_from(a.host), "localhost");
}

static int bind_to(struct listener *l, const struct addrinfo *to)
{
	struct sockaddr_storage bound;
	socklen_t size = sizeof(bound);
	char host[64], port[8];

	l->fd = socket(to->ai_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
	if (l->fd < 0 ||
	    setsockopt(l->fd, SOL_SOCKET, SO_REUSEADDR, &(int){ 1 }, sizeof(int)) < 0 ||
	    bind(l->fd, to->ai_addr, to->ai_addrlen) < 0 || listen(l->fd, SOMAXCONN) < 0 ||
	    getsockname(l->fd, (struct sockaddr *)&bound, &size) < 0 ||
	    getnameinfo((struct sockaddr *)&bound, size, host, sizeof(host), port, sizeof(port),
			NI_NUMERICHOST | NI_NUMERICSERV))
		return -1;
	snprintf(l->url, sizeof(l->url),
		 to->ai_family == AF_INET6 ? "http://[%s]:%s" : "http://%s:%s", host, port);
	l->loopback = host_is_loopback(l->url + strlen("http://"));
	return 0;
}

int listener_open(struct listener *listener, const char *address, struct error *err)
{
	const struct addrinfo hints = { .ai_flags = AI_NUMERICSERV, .ai_socktype = SOCK_STREAM };
	struct addrinfo *found;
	struct authority a;
	int result;

	listener->fd = -1;
	if (!split_authority(address, &a) || !a.port) {
		error_set(err, ST_USAGE, "\"%s\" is not HOST:PORT", address);
		return error_hint(err, "Write 127.0.0.1:1218, 0.0.0.0:1218 or [::1]:1218.");
	}
	result = getaddrinfo(a.host, a.port, &hints, &found);
	if (result)
		return error_set(err, ST_USAGE, "cannot listen on %s: %s", address,
				 gai_strerror(result));
	result =
		bind_to(listener, found) < 0 ? error_errno(err, "cannot listen on %s", address) : 0;
	freeaddrinfo(found);
	if (result < 0 && listener->fd >= 0) {
		close(listener->fd);
		listener->fd = -1;
	}
	return result;
}
