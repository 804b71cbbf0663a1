#include "plan/functions.h"

#include <strings.h>

#include "plan/planning.h"

/* No listed name has more suffixes; a bound keeps a long name from costing quadratic time. */
enum { MAX_SUFFIXES = 8 };

/* Each word may hold several names, with spaces between them. */
static bool add_names(struct map *map, struct arena *arena, struct words words, uintptr_t value)
{
	for (size_t i = 0; i < words.count; i++) {
		struct str rest = str_from(words.items[i]), name;

		while (str_split(&rest, ' ', &name))
			if (name.len && !map_put(map, arena, str_trim(name), (void *)value))
				return false;
	}
	return true;
}

static int add_document(struct functions *functions, const struct node *document,
			struct arena *arena, struct error *err)
{
	struct words names[FUNCTION_CLASSES] = { 0 }, suffixes[FUNCTION_CLASSES] = { 0 };
	const struct node_field fields[] = {
		{ "version" },
		{ "kind" },
		{ "name" },
		{ "scalar", .words = &names[FUNCTION_SCALAR] },
		{ "scalar_suffixes", .words = &suffixes[FUNCTION_SCALAR] },
		{ "aggregate", .words = &names[FUNCTION_AGGREGATE] },
		{ "aggregate_suffixes", .words = &suffixes[FUNCTION_AGGREGATE] },
		{ "volatile", .words = &names[FUNCTION_VOLATILE] },
		{ 0 },
	};

	if (!document || node_read(arena, document, fields, err) < 0)
		return -1;
	for (uintptr_t class = FUNCTION_SCALAR; class < FUNCTION_CLASSES; class ++)
		if (!add_names(&functions->names, arena, names[class], class) ||
		    !add_names(&functions->suffixes[class], arena, suffixes[class], class))
			return error_oom(err);
	return 0;
}

int functions_load(struct functions *functions, struct catalog *catalog, struct arena *arena,
		   struct error *err)
{
	struct words documents = catalog_names(catalog, CATALOG_RULES);

	for (size_t i = 0; i < documents.count; i++) {
		struct str name = str_from(documents.items[i]);

		if ((str_is(name, "functions") || str_starts(name, "functions-")) &&
		    add_document(functions, catalog_document(catalog, CATALOG_RULES, name.p, err),
				 arena, err) < 0)
			return -1;
	}
	return 0;
}

static enum function_class listed_class(const struct functions *functions, struct str name)
{
	return (enum function_class)(uintptr_t)map_get(&functions->names, name);
}

/* Drop the first of the suffixes that the name ends in. */
static bool drop_suffix(const struct map *suffixes, struct str *name)
{
	for (size_t i = 0; i < suffixes->count; i++)
		if (suffixes->entries[i].key.len < name->len &&
		    str_eq(str_after(*name, name->len - suffixes->entries[i].key.len),
			   suffixes->entries[i].key)) {
			name->len -= suffixes->entries[i].key.len;
			return true;
		}
	return false;
}

enum function_class function_class(const struct functions *functions, struct str name)
{
	enum function_class class = listed_class(functions, name);

	if (class)
		return class;
	for (class = FUNCTION_SCALAR; class < FUNCTION_CLASSES; class ++) {
		struct str stem = name;

		for (int i = 0; i < MAX_SUFFIXES && drop_suffix(&functions->suffixes[class], &stem);
		     i++)
			if (listed_class(functions, stem) == class)
				return class;
	}
	return FUNCTION_UNKNOWN;
}

/* The first key of the map that is the name, or its end if the stem may stay, in any case. */
static struct str find_nocase(const struct map *words, struct str name, bool as_suffix)
{
	for (size_t i = 0; i < words->count; i++) {
		struct str word = words->entries[i].key;

		if ((as_suffix ? word.len < name.len : word.len == name.len) &&
		    !strncasecmp(word.p, name.p + name.len - word.len, word.len))
			return word;
	}
	return STR("");
}

struct str function_spelling(const struct functions *functions, struct arena *arena,
			     struct str name)
{
	struct str stem = name, ending = STR(""), found;

	if (function_class(functions, name))
		return name;
	for (int i = 0; i <= MAX_SUFFIXES; i++) {
		if ((found = find_nocase(&functions->names, stem, false)).len) {
			found = concat(arena, found, ending);
			return function_class(functions, found) ? found : name;
		}
		if (!(found = find_nocase(&functions->suffixes[FUNCTION_AGGREGATE], stem, true))
			     .len)
			break;
		stem.len -= found.len;
		ending = concat(arena, found, ending);
	}
	return name;
}

void functions_offer(const struct functions *functions, struct suggest *near)
{
	for (size_t i = 0; i < functions->names.count; i++)
		suggest_offer(near, functions->names.entries[i].key);
}
