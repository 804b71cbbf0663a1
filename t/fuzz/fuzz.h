/* What the fuzz targets share.  See t/fuzz/run. */
#ifndef T_FUZZ_FUZZ_H
#define T_FUZZ_FUZZ_H

#include "base/source.h"
#include "catalog/catalog.h"

/* 2027-01-01, which is the time for every target. */
enum { FUZZ_NOW = 1798761600 };

/* Both are emptied before each input. */
extern struct arena arena;
extern struct error err;

/* The built-in catalog, and what SNUBA_CATALOG names. */
extern struct catalog *catalog;

/* Each target defines these.  The input is in memory of just its size. */
void fuzz_setup(void);
void fuzz_one(struct str input);

/* Say which law is broken, with the last error and the last texts kept, and abort. */
#define REQUIRE(law) ((law) ? (void)0 : broken(#law, __FILE__, __LINE__))
_Noreturn void broken(const char *law, const char *file, int line);

/* An empty buffer, and what has been written to it, moved into the arena. */
struct buf *scratch(void);
struct str keep(struct buf *buf);

/* err must blame the input, in words that a terminal can show.  The second wants a true place. */
void require_shown(struct str text);
void require_refusal(struct str text);

/* Whether text is one JSON value, in which NaN and Infinity may stand. */
bool is_one_value(struct str text);

/* Quotes and brackets must pair, and no ";" or comment may stand outside quotes. */
void require_one_statement(struct str sql);

#endif
