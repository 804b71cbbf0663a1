/* What the files of the errors processor share: the shapes of a message, and its columns. */
#ifndef INGEST_ERRORS_H
#define INGEST_ERRORS_H

#include "ingest/processor.h"

enum error_shape { MESSAGE, EXCEPTION, FRAME, THREAD, FLAG, ERROR_SHAPES };

extern const struct shape error_shapes[ERROR_SHAPES];

/* The variants of a message. */
enum { INSERT = 1, REPLACEMENT = 2 };

/* The slots of each shape that the logic looks at. */
enum message_slot {
	FORMAT = 1,
	ACTION,
	STATE,
	SURPLUS,
	PROJECT_ID,
	TYPE,
	RECEIVED,
	TAGS,
	HEADERS,
	MODULES,
	ADDRESS,
	GEO,
	CONTEXTS,
	FLAGS,
	CONTEXT_REPLAY_ID,
	/* These six are stored among the contexts, in this order. */
	TRACE_SAMPLE_RATE,
	TRACE_OP,
	TRACE_SPAN_ID,
	TRACE_STATUS,
	TRACE_ID,
	TRACE_PARENT_ID,
	EXCEPTIONS,
	THREADS,
};

enum exception_slot { FRAMES = 1, EXCEPTION_THREAD };
enum thread_slot { THREAD_ID = 1, THREAD_IS_MAIN };
enum flag_slot { FLAG_NAME = 1, FLAG_RESULT };

#endif
