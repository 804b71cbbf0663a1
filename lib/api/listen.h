/* The API's listening socket. */
#ifndef API_LISTEN_H
#define API_LISTEN_H

#include "base/error.h"

struct listener {
	int fd;
	bool loopback;
	char url[96];
};

/* Listen on HOST:PORT, where an IPv6 address is in brackets. */
int listener_open(struct listener *listener, const char *address, struct error *err);

/* Whether the HOST or HOST:PORT of a request is localhost or a loopback address. */
bool host_is_loopback(const char *authority);

#endif
