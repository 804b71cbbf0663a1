/*
 * Library code never prints or exits.  It fills in the caller's error and returns NULL or -1,
 * even when memory runs out.
 */
#ifndef BASE_ERROR_H
#define BASE_ERROR_H

#include <stdarg.h>

#include "base/str.h"

/* Also the exit status of every tool. */
enum status {
	ST_OK = 0,
	ST_REJECTED = 1, /* some input was refused, or a check failed */
	ST_USAGE = 2, /* a wrong command line or setting */
	ST_SERVICE = 3, /* a service or the system failed */
};

/* Bytes of a source. */
struct span {
	size_t start, len;
};

/* Holds its own text, so it outlives any arena. */
struct error {
	enum status status;
	int code; /* the failing service's own number, such as ClickHouse's; else 0 */
	const char *kind; /* a static word for programs, such as the API's "schema"; or NULL */
	struct span at; /* all zero when there is no position */
	char message[1024]; /* the fact, in lower case, with the user's word quoted */
	char hint[256]; /* a sentence that says what to try; may be empty */
};

#define ERROR_INIT ((struct error){ .status = ST_OK })

/* Each of these replaces what err held, and returns -1. */
int error_set(struct error *err, enum status status, const char *format, ...) PRINTF_LIKE(3, 4);
int error_vset(struct error *err, enum status status, const char *format, va_list args)
	PRINTF_LIKE(3, 0);
/* ST_REJECTED, at a place in the source. */
int error_at(struct error *err, struct span at, const char *format, ...) PRINTF_LIKE(3, 4);
/* ST_SERVICE, with ": " and errno's text appended.  errno is kept. */
int error_errno(struct error *err, const char *format, ...) PRINTF_LIKE(2, 3);
int error_oom(struct error *err);

/* Each of these adds to an error that is set, and returns -1. */
int error_hint(struct error *err, const char *format, ...) PRINTF_LIKE(2, 3);
/* Put "CONTEXT: " before the message. */
int error_prefix(struct error *err, const char *format, ...) PRINTF_LIKE(2, 3);

void error_clear(struct error *err);

#endif
