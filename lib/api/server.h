/* Connections and request bodies, through libmicrohttpd. */
#ifndef API_SERVER_H
#define API_SERVER_H

#include "api/exchange.h"

/* Start to accept connections on api->listener. */
int server_start(struct api *api, struct error *err);

/* Refuse new connections, give the requests under way this long, and end all that remain. */
void server_stop(struct api *api, int64_t patience_ms);

#endif
