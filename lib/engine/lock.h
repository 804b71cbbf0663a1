/* The bytes of engine.lock.  The kernel drops a dead process's locks, so none is ever stale. */
#ifndef ENGINE_LOCK_H
#define ENGINE_LOCK_H

#include <fcntl.h>
#include <stdbool.h>

enum engine_byte {
	/* The engine holds these with F_SETLK, so that F_GETLK tells its process id. */
	BYTE_RUNNING, /* from its start to its exit */
	BYTE_READY, /* while it answers */
	BYTE_CONFINED, /* if Landlock is in force */

	/* Tools hold these with F_OFD_SETLKW. */
	BYTE_STARTING, /* by the one that starts the engine */
	BYTE_IN_USE, /* shared; an unused engine takes it for itself, and leaves */
};

/* Lock or unlock one byte, as fcntl(fd, command) does. */
bool engine_lock(int fd, int command, short type, enum engine_byte byte);

/* The port of the last engine, or 0. */
unsigned engine_last_port(int fd);

#endif
