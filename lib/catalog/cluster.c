/* Look-ups in the topology.  cluster_file.c reads it. */
#include "catalog/cluster.h"

#include "base/error.h"
#include "catalog/table.h"

static const struct placement *named(const struct clusters *clusters, struct str storage_set)
{
	for (size_t i = 0; i < clusters->nplacements; i++)
		if (str_is(storage_set, clusters->placements[i].storage_set))
			return &clusters->placements[i];
	return NULL;
}

static const struct placement *find(const struct clusters *clusters, const char *storage_set)
{
	struct str set = str_from(storage_set);
	const struct placement *placement = named(clusters, set);

	if (!placement && str_ends(set, READ_ONLY_SUFFIX))
		placement =
			named(clusters, (struct str){ set.p, set.len - strlen(READ_ONLY_SUFFIX) });
	return placement ? placement : clusters->others;
}

const struct placement *clusters_place(const struct clusters *clusters, const char *storage_set,
				       struct error *err)
{
	const struct placement *placement = find(clusters, storage_set);

	if (!placement) {
		error_set(err, ST_USAGE, "%s: no cluster holds the storage set \"%s\"",
			  clusters->path, storage_set);
		error_hint(err, "List it, or leave \"storage_sets\" out of one cluster, which then "
				"holds all other sets.");
	}
	return placement;
}

const struct placement *clusters_place_query(const struct clusters *clusters,
					     const char *storage_set, struct error *err)
{
	struct str set = str_from(storage_set);

	for (size_t i = 0; i < clusters->nplacements; i++) {
		struct str name = str_from(clusters->placements[i].storage_set);

		if (str_starts(name, storage_set) &&
		    str_is(str_after(name, set.len), READ_ONLY_SUFFIX))
			return &clusters->placements[i];
	}
	return clusters_place(clusters, storage_set, err);
}

const char *cluster_table_name(const struct cluster *cluster, const struct table *table)
{
	if (!cluster->distributed || (table->unsharded && cluster->replicated))
		return table->local_name;
	return cluster->replica_of && table->dist_ro_name ? table->dist_ro_name : table->dist_name;
}

const char *clusters_table_name(const struct clusters *clusters, const struct table *table,
				const char *storage_set)
{
	const struct placement *p = find(clusters, storage_set ? storage_set : table->storage_set);

	return p ? cluster_table_name(p->slices[0], table) : table->local_name;
}
