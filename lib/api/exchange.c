#include "api/exchange.h"

#include <poll.h>

#include "base/time.h"

/* A client that has only shut its sending side looks the same, so give a query time to finish. */
enum { PATIENCE_MS = 200 };

int exchange_socket(const struct exchange *x)
{
	return MHD_get_connection_info(x->connection, MHD_CONNECTION_INFO_CONNECTION_FD)
		->connect_fd;
}

bool exchange_is_abandoned(void *exchange)
{
	const struct exchange *x = exchange;
	struct pollfd client = { exchange_socket(x), POLLRDHUP };

	return x->api->stopping ||
	       (monotonic_ms() - x->started_ms > PATIENCE_MS && poll(&client, 1, 0) > 0);
}
