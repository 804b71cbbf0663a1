/* The parts of MQL's text that lie within and around tags. */
#ifndef LANG_MQL_FILTER_H
#define LANG_MQL_FILTER_H

#include "lang/scan.h"

/* Take "{...}" if it is next, and return its condition; NULL if there is none. */
struct expr *mql_parse_filter(struct scanner *s);

/* Take the name of a tag, as a column. */
struct expr *mql_parse_tag(struct scanner *s);

/* Take a string, in double quotes or bare. */
struct expr *mql_parse_string(struct scanner *s);

/* Where the bare string at p ends. */
const char *mql_bare_end(const char *p, const char *end);

#endif
