/* Making and sending replies.  An error is {"error": {"type", "message"}}, as Sentry expects. */
#ifndef API_REPLY_H
#define API_REPLY_H

#include "api/exchange.h"

void reply_json(struct exchange *x, unsigned status, const char *json);

/* Close the object that has been written to x->tail, and make it the reply. */
void reply_end(struct exchange *x);

/* The plain text "ok". */
void reply_ok(struct exchange *x, unsigned status);

void reply_fail(struct exchange *x, unsigned status, const char *type, const char *format, ...)
	PRINTF_LIKE(4, 5);

/* The status and the type follow from the error's kind.  A fault of the server's is logged. */
void reply_error(struct exchange *x, const struct error *err);

/* The same, but leave the outer object open for more members. */
void reply_begin_error(struct exchange *x, const struct error *err);

/* Queue the reply, compressed if that is allowed and worth it.  It borrows from x. */
enum MHD_Result reply_send(struct exchange *x);

#endif
