/* The files of etc/catalog, which the build turns into this table. */
#ifndef CATALOG_BUILTIN_H
#define CATALOG_BUILTIN_H

struct builtin_file {
	const char *folder, *name, *suffix; /* "tables", "errors", "yaml" */
	const char *text;
};

/* Ends in { 0 }. */
extern const struct builtin_file builtin_files[];

#endif
