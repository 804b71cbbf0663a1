#include "base/error.h"

#include <errno.h>
#include <stdio.h>

void error_clear(struct error *err)
{
	err->status = ST_OK;
	err->code = 0;
	err->kind = NULL;
	err->at = (struct span){ 0 };
	err->message[0] = err->hint[0] = '\0';
}

int error_vset(struct error *err, enum status status, const char *format, va_list args)
{
	char message[sizeof(err->message)]; /* the arguments may point into err */

	vsnprintf(message, sizeof(message), format, args);
	error_clear(err);
	err->status = status;
	memcpy(err->message, message, strlen(message) + 1);
	return -1;
}

int error_set(struct error *err, enum status status, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	error_vset(err, status, format, args);
	va_end(args);
	return -1;
}

int error_at(struct error *err, struct span at, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	error_vset(err, ST_REJECTED, format, args);
	va_end(args);
	err->at = at;
	return -1;
}

static void append_cause(struct error *err, const char *cause)
{
	size_t used = strlen(err->message);

	snprintf(err->message + used, sizeof(err->message) - used, ": %.*s",
		 (int)(sizeof(err->message) - used), cause);
}

int error_errno(struct error *err, const char *format, ...)
{
	int number = errno;
	char text[128];
	va_list args;

	va_start(args, format);
	error_vset(err, ST_SERVICE, format, args);
	va_end(args);
	append_cause(err, strerror_r(number, text, sizeof(text)));
	errno = number;
	return -1;
}

int error_oom(struct error *err)
{
	return error_set(err, ST_SERVICE, "out of memory");
}

int error_hint(struct error *err, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	vsnprintf(err->hint, sizeof(err->hint), format, args);
	va_end(args);
	return -1;
}

int error_prefix(struct error *err, const char *format, ...)
{
	char cause[sizeof(err->message)];
	va_list args;

	memcpy(cause, err->message, sizeof(cause));
	va_start(args, format);
	vsnprintf(err->message, sizeof(err->message), format, args);
	va_end(args);
	append_cause(err, cause);
	return -1;
}
