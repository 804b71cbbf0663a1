#include "catalog/catalog.h"

#include <errno.h>
#include <fts.h>
#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>
#include <xxhash.h>

#include "base/map.h"
#include "base/settings.h"
#include "base/suggest.h"
#include "catalog/builtin.h"
#include "catalog/cluster.h"

/* How a document names its kind.  Snuba's three kinds of storage follow ours. */
static const char *const kind_names[] = {
	"table", "stream",	     "storage",		 "entity",	"dataset",
	"rules", "readable_storage", "writable_storage", "cdc_storage", NULL,
};
static const char *const kind_folders[CATALOG_KINDS] = { "tables",   "streams",	 "storages",
							 "entities", "datasets", "rules" };

enum { MAX_DEPTH = 64 };

struct entry {
	const struct builtin_file *builtin;
	const struct node *parsed; /* the built-in file, once it is needed */
	const struct node *document; /* a user's, which wins */
	const void *_Atomic object;
	bool loading;
};

struct catalog {
	struct map entries[CATALOG_KINDS];
	struct words names[CATALOG_KINDS];
	const struct clusters *clusters;
	pthread_mutex_t lock; /* over the arena, the depth, and each entry's parsed and loading */
	unsigned depth; /* of loaders within loaders */
	struct arena arena;
};

static struct entry *find_entry(const struct catalog *catalog, enum catalog_kind kind,
				const char *name)
{
	return map_get(&catalog->entries[kind], str_from(name));
}

static struct entry *make_entry(struct catalog *catalog, enum catalog_kind kind, const char *name)
{
	struct entry *entry = find_entry(catalog, kind, name);
	struct words *names = &catalog->names[kind];
	const char **slot;

	if (entry)
		return entry;
	entry = ARENA_NEW(&catalog->arena, struct entry);
	slot = ARENA_PUSH(&catalog->arena, names->items, names->count);
	if (!slot || !map_put(&catalog->entries[kind], &catalog->arena, str_from(name), entry))
		return NULL;
	*slot = name;
	return entry;
}

static int add_builtins(struct catalog *catalog, struct error *err)
{
	for (const struct builtin_file *file = builtin_files; file->name; file++)
		for (enum catalog_kind kind = 0; kind < CATALOG_KINDS; kind++) {
			struct entry *entry;

			if (strcmp(file->folder, kind_folders[kind]) != 0)
				continue;
			entry = make_entry(catalog, kind, file->name);
			if (!entry)
				return error_oom(err);
			entry->builtin = file;
		}
	return 0;
}

bool catalog_name_is_valid(struct str name)
{
	for (size_t i = 0; i < name.len; i++)
		if (!ascii_is_word(name.p[i]) && name.p[i] != '-')
			return false;
	return name.len;
}

static int add_document(struct catalog *catalog, const struct node *document, struct error *err)
{
	const struct node *kind_node = node_get(document, "kind");
	const char *name = node_get_text(document, "name");
	int kind = 0;
	struct node_field field = { .choice = &kind, .choices = kind_names };
	struct entry *entry;

	if (!kind_node || !name)
		return node_error(document, err, "a document needs a \"kind\" and a \"name\"");
	if (node_read_value(&catalog->arena, kind_node, &field, err) < 0)
		return -1;
	if (!catalog_name_is_valid(str_from(name)))
		return node_error(node_get(document, "name"), err,
				  "the name \"%s\" is not all letters, digits, \"_\" and \"-\"",
				  name);
	entry = make_entry(catalog, kind < CATALOG_KINDS ? kind : CATALOG_STORAGE, name);
	if (!entry)
		return error_oom(err);
	if (entry->document)
		return node_error(document, err, "%s \"%s\" is also declared at %s:%u",
				  kind_node->text, name, entry->document->file,
				  entry->document->line);
	entry->document = document;
	return 0;
}

static int add_file(struct catalog *catalog, const char *path, struct error *err)
{
	const struct node *documents = node_parse_file(&catalog->arena, path, err);

	NODE_EACH (document, documents)
		if (add_document(catalog, document, err) < 0)
			return -1;
	return documents ? 0 : -1;
}

static int by_name(const FTSENT **a, const FTSENT **b)
{
	return strcmp((*a)->fts_name, (*b)->fts_name);
}

static bool is_yaml(const char *name)
{
	struct str ending = str_from(strrchr(name, '.'));

	return str_is_nocase(ending, ".yaml") || str_is_nocase(ending, ".yml");
}

/* Add a file, or each YAML file below a directory, less what is hidden. */
static int add_path(struct catalog *catalog, char *path, struct error *err)
{
	FTS *tree = fts_open((char *[]){ path, NULL }, FTS_LOGICAL, by_name);
	int result = tree ? 0 : error_errno(err, "cannot read %s", path);

	for (FTSENT *file; !result && (file = fts_read(tree));) {
		errno = file->fts_errno;
		if (file->fts_level && file->fts_name[0] == '.')
			fts_set(tree, file, FTS_SKIP);
		else if (errno)
			result = error_errno(err, "cannot read the catalog in %s", file->fts_path);
		else if (file->fts_info == FTS_F && (!file->fts_level || is_yaml(file->fts_name)))
			result = add_file(catalog, file->fts_path, err);
	}
	if (tree)
		fts_close(tree);
	return result;
}

static int add_users(struct catalog *catalog, struct error *err)
{
	struct str rest = str_from(setting("SNUBA_CATALOG", NULL)), part;
	char *path = arena_printf(&catalog->arena, "%s/catalog", settings_home());

	if (path && access(path, F_OK) == 0 && add_path(catalog, path, err) < 0)
		return -1;
	while (path && str_split(&rest, ':', &part)) {
		path = arena_cstr(&catalog->arena, part);
		if (path && *path && add_path(catalog, path, err) < 0)
			return -1;
	}
	return path ? 0 : error_oom(err);
}

struct catalog *catalog_open(struct error *err)
{
	struct catalog *catalog = malloc(sizeof(*catalog));

	if (!catalog) {
		error_oom(err);
		return NULL;
	}
	*catalog = (struct catalog){ .lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP };
	if (add_builtins(catalog, err) == 0 && add_users(catalog, err) == 0)
		catalog->clusters = clusters_load(&catalog->arena, err);
	if (catalog->clusters)
		return catalog;
	catalog_close(catalog);
	return NULL;
}

void catalog_close(struct catalog *catalog)
{
	if (catalog)
		arena_release(&catalog->arena);
	free(catalog);
}

struct words catalog_names(const struct catalog *catalog, enum catalog_kind kind)
{
	return catalog->names[kind];
}

bool catalog_has(const struct catalog *catalog, enum catalog_kind kind, const char *name)
{
	return find_entry(catalog, kind, name) != NULL;
}

bool catalog_is_builtin(const struct catalog *catalog, enum catalog_kind kind, const char *name)
{
	const struct entry *entry = find_entry(catalog, kind, name);

	return entry && entry->builtin;
}

const struct clusters *catalog_clusters(const struct catalog *catalog)
{
	return catalog->clusters;
}

struct arena *catalog_arena(struct catalog *catalog)
{
	return &catalog->arena;
}

static uint64_t hash_text(const char *text, uint64_t hash)
{
	return XXH3_64bits_withSeed(text, text ? strlen(text) : 0, hash);
}

static uint64_t hash_node(const struct node *node, uint64_t hash)
{
	hash = hash_text(node->text, hash_text(node->key, hash + node->count));
	NODE_EACH (item, node)
		hash = hash_node(item, hash);
	return hash;
}

uint64_t catalog_fingerprint(const struct catalog *catalog)
{
	uint64_t hash = 0;

	for (enum catalog_kind kind = 0; kind < CATALOG_KINDS; kind++)
		for (size_t i = 0; i < catalog->entries[kind].count; i++) {
			const struct entry *entry = catalog->entries[kind].entries[i].value;

			hash = entry->document ? hash_node(entry->document, hash)
					       : hash_text(entry->builtin->text, hash);
		}
	return hash;
}

static struct entry *need_entry(const struct catalog *catalog, enum catalog_kind kind,
				const char *name, struct error *err)
{
	struct entry *entry = find_entry(catalog, kind, name);
	struct suggest near = { .word = str_from(name) };

	if (entry)
		return entry;
	for (size_t i = 0; i < catalog->names[kind].count; i++)
		suggest_offer(&near, str_from(catalog->names[kind].items[i]));
	error_set(err, ST_REJECTED, "there is no %s \"%s\"", kind_names[kind], name);
	suggest_hint(&near, err);
	return NULL;
}

/* The caller holds the lock. */
static const struct node *document_of(struct catalog *catalog, struct entry *entry,
				      struct error *err)
{
	const struct builtin_file *file = entry->builtin;
	const char *path;

	if (entry->document || entry->parsed)
		return entry->document ? entry->document : entry->parsed;
	path = arena_printf(&catalog->arena, "etc/catalog/%s/%s.yaml", file->folder, file->name);
	if (path)
		entry->parsed =
			node_first(node_parse(&catalog->arena, path, str_from(file->text), err));
	else
		error_oom(err);
	return entry->parsed;
}

const struct node *catalog_document(struct catalog *catalog, enum catalog_kind kind,
				    const char *name, struct error *err)
{
	struct entry *entry = need_entry(catalog, kind, name, err);
	const struct node *document;

	if (!entry)
		return NULL;
	pthread_mutex_lock(&catalog->lock);
	document = document_of(catalog, entry, err);
	pthread_mutex_unlock(&catalog->lock);
	return document;
}

/* A loader may take text that it had no memory for as absent, so its verdict is then void. */
static const void *run_loader(struct catalog *catalog, const struct node *document,
			      catalog_loader *load, struct error *err)
{
	const void *object;

	catalog->depth++;
	object = load(catalog, document, err);
	catalog->depth--;
	if (catalog->arena.failed)
		error_oom(err);
	else if (!object)
		node_blame(document, err);
	return catalog->arena.failed ? NULL : object;
}

const void *catalog_get(struct catalog *catalog, enum catalog_kind kind, const char *name,
			catalog_loader *load, struct error *err)
{
	struct entry *entry = need_entry(catalog, kind, name, err);
	const struct node *document;
	const void *object;

	if (!entry || entry->object)
		return entry ? entry->object : NULL;
	pthread_mutex_lock(&catalog->lock);
	document = document_of(catalog, entry, err);
	if (document && entry->loading) {
		node_error(document, err, "%s \"%s\" depends on itself", kind_names[kind], name);
	} else if (document && catalog->depth == MAX_DEPTH) {
		node_error(document, err,
			   "documents depend on each other deeper than the limit of %d", MAX_DEPTH);
	} else if (document && !entry->object) {
		entry->loading = true;
		entry->object = run_loader(catalog, document, load, err);
		entry->loading = false;
	}
	object = entry->object;
	pthread_mutex_unlock(&catalog->lock);
	return object;
}
