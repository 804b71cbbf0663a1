/* Just enough HTTP, on loopback, to be a client of the API and a stand-in for ClickHouse. */
#ifndef T_FUZZ_WIRE_H
#define T_FUZZ_WIRE_H

#include "fuzz.h"

int wire_connect(const char *url);
void wire_send(int fd, struct str bytes);

/* Read a message that has a Content-Length, or no body.  False if the peer has left. */
bool wire_receive(int fd, struct buf *message, struct str *head, struct str *body);

/*
 * Start a server, and have the settings name it as ClickHouse.  answer() is called from any thread.
 * It appends the whole reply, and says whether to keep the connection.
 */
typedef bool wire_answerer(struct str head, struct str body, struct buf *reply);
void wire_stand_in(wire_answerer *answer);

#endif
