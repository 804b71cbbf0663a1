/* How records spell the tree's enumerations.  Each list is indexed by value, and ends in NULL. */
#ifndef QUERY_RECORD_WORDS_H
#define QUERY_RECORD_WORDS_H

extern const char *const record_expr_kinds[];
extern const char *const record_from_kinds[];
extern const char *const record_join_types[];
extern const char *const record_join_strictnesses[];
extern const char *const record_languages[];
extern const char *const record_commands[];

#endif
