/* Faults that only show when the whole catalog and the clusters file are seen together. */
#include "base/suggest.h"
#include "catalog/scuba.h"
#include "migrate/planner.h"

bool placement_holds(const struct survey *all, const struct cluster *cluster, const char *set)
{
	struct error ignored;
	const struct placement *placement =
		clusters_place(catalog_clusters(all->catalog), set, &ignored);

	for (size_t i = 0; placement && i < placement->nslices; i++)
		if (placement->slices[i] == cluster)
			return true;
	return false;
}

static const struct cluster *origin(const struct cluster *cluster)
{
	return cluster->replica_of ? cluster->replica_of : cluster;
}

bool are_replicas(const struct site *a, const struct site *b, const struct table *table)
{
	return origin(a->cluster) == origin(b->cluster) &&
	       (table->unsharded || a->node->shard == b->node->shard);
}

static bool is_set_of(const char *set, const struct table *table)
{
	struct str name = str_from(set);

	return str_is(name, table->storage_set) ||
	       (str_starts(name, table->storage_set) &&
		str_is(str_after(name, strlen(table->storage_set)), READ_ONLY_SUFFIX));
}

static int claim(struct survey *all, const struct table *table, const char *name)
{
	const struct table *other = name ? map_get(&all->objects, str_from(name)) : NULL;

	if (other)
		return node_error(table->node, all->err, "the name %s is also used at %s:%u", name,
				  other->node->file, other->node->line);
	if (name && !map_put(&all->objects, all->arena, str_from(name), table))
		return error_oom(all->err);
	return 0;
}

static int claim_names(struct survey *all, const struct table *table)
{
	if (claim(all, table, table->local_name) < 0 ||
	    (strcmp(table->dist_name, table->local_name) != 0 &&
	     claim(all, table, table->dist_name) < 0) ||
	    claim(all, table, table->dist_ro_name) < 0)
		return -1;
	for (size_t i = 0; i < table->nviews; i++)
		if (claim(all, table, table->views[i].name) < 0)
			return -1;
	return 0;
}

static int check_view(struct survey *all, const struct table *table, const struct table_view *view)
{
	const struct clusters *clusters = catalog_clusters(all->catalog);
	const struct table *source = map_get(&all->objects, str_from(view->source));
	const struct node *at = node_get(table->node, "views");
	struct suggest suggest = { .word = str_from(view->source) };

	if (!source || strcmp(source->local_name, view->source) != 0) {
		node_error(at, all->err, "the view %s reads \"%s\", which is no local table",
			   view->name, view->source);
		for (size_t i = 0; i < all->tables.count; i++) {
			source = all->tables.items[i];
			suggest_offer(&suggest, str_from(source->local_name));
			if (!strcmp(source->name, view->source))
				return error_hint(all->err, "Did you mean \"%s\"?",
						  source->local_name);
		}
		return suggest_hint(&suggest, all->err);
	}
	for (const struct cluster *c = clusters->list; c < clusters->list + clusters->count; c++)
		if (placement_holds(all, c, source->storage_set) !=
		    placement_holds(all, c, table->storage_set))
			return node_error(
				at, all->err,
				"the view %s needs the storage sets %s and %s on the same clusters",
				view->name, source->storage_set, table->storage_set);
	return 0;
}

/* A misspelled set would quietly leave the real one on another cluster. */
static int check_set(struct survey *all, const char *path, const char *set)
{
	struct suggest suggest = { .word = str_from(set) };

	if (!strcmp(set, SCUBA_SET))
		return 0;
	for (size_t i = 0; i < all->tables.count; i++) {
		if (is_set_of(set, all->tables.items[i]))
			return 0;
		suggest_offer(&suggest, str_from(all->tables.items[i]->storage_set));
	}
	error_set(all->err, ST_USAGE, "%s: no table is in the storage set \"%s\"", path, set);
	return suggest_hint(&suggest, all->err);
}

static int check_place(struct survey *all, const struct table *table)
{
	const struct clusters *clusters = catalog_clusters(all->catalog);
	const struct placement *placement = clusters_place(clusters, table->storage_set, all->err);

	if (!placement)
		return -1;
	if (placement->nslices == 1 || table->nviews ||
	    table_column(table, table_organization(table)))
		return 0;
	return error_set(
		all->err, ST_USAGE,
		"%s: the storage set \"%s\" cannot be sliced: its table %s has no org_id or organization_id",
		clusters->path, table->storage_set, table->name);
}

int placement_check(struct survey *all)
{
	const struct clusters *clusters = catalog_clusters(all->catalog);

	for (size_t i = 0; i < clusters->nplacements; i++)
		if (check_set(all, clusters->path, clusters->placements[i].storage_set) < 0)
			return -1;
	for (size_t i = 0; i < all->tables.count; i++)
		if (claim_names(all, all->tables.items[i]) < 0 ||
		    check_place(all, all->tables.items[i]) < 0)
			return -1;
	for (size_t i = 0; i < all->tables.count; i++)
		for (size_t j = 0; j < all->tables.items[i]->nviews; j++)
			if (check_view(all, all->tables.items[i], &all->tables.items[i]->views[j]) <
			    0)
				return -1;
	return 0;
}
