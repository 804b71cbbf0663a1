/* The migrations of the upstream release whose tables the catalog describes. */
#ifndef MIGRATE_UPSTREAM_H
#define MIGRATE_UPSTREAM_H

struct upstream_group {
	const char *name;
	const char *const
		*ids; /* oldest first, ending in NULL; NULL if upstream has dropped the group */
};

/* Ends in a group with no name. */
extern const struct upstream_group upstream_groups[];

#endif
