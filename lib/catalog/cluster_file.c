/* The clusters file, as snuba-clusters(5) describes it. */
#include "base/number.h"
#include "base/settings.h"
#include "base/suggest.h"
#include "catalog/cluster.h"
#include "catalog/node.h"

struct reader {
	struct arena *arena;
	struct clusters *clusters;
	struct error *err;
};

static const struct cluster *find_cluster(struct reader *r, const struct node *at, const char *name)
{
	struct suggest suggest = { .word = str_from(name) };

	for (size_t i = 0; i < r->clusters->count; i++) {
		if (!strcmp(r->clusters->list[i].name, name))
			return &r->clusters->list[i];
		suggest_offer(&suggest, str_from(r->clusters->list[i].name));
	}
	node_error(at, r->err, "no cluster above this line is named \"%s\"", name);
	suggest_hint(&suggest, r->err);
	return NULL;
}

/* HOST, HOST:PORT or [IPV6]:PORT. */
static int add_node(struct reader *r, struct cluster *c, const struct node *at, const char *address)
{
	struct cluster_node *node = ARENA_PUSH(r->arena, c->nodes, c->nnodes);
	const char *bracket = strrchr(address, ']');
	const char *colon = strchr(bracket ? bracket : address, ':');
	struct str host = { address, colon ? (size_t)(colon - address) : strlen(address) };
	uint64_t port = 0;

	if (!node)
		return error_oom(r->err);
	if (!host.len || strpbrk(address, "/@ ") ||
	    (colon && (!parse_u64(str_from(colon + 1), &port) || !port || port > UINT16_MAX)))
		return node_error(at, r->err, "a node is HOST or HOST:PORT");
	if (bracket && *address == '[')
		host = (struct str){ address + 1, bracket - address - 1 };
	*node = (struct cluster_node){ arena_cstr(r->arena, host), port, c->nshards };
	for (const struct cluster_node *other = c->nodes; other < node; other++)
		if (str_is(host, other->host) && other->port == port)
			return node_error(at, r->err, "the node %s is listed twice", address);
	return node->host ? 0 : error_oom(r->err);
}

static int read_nodes(struct reader *r, struct cluster *c, const struct node *node)
{
	const struct node *shards = node_get(node, "shards");
	const char *address = node_get_text(node, "node");

	if (!address == !node_first(shards))
		return node_error(node, r->err, "a cluster needs either \"node\" or \"shards\"");
	if (address && add_node(r, c, node, address) < 0)
		return -1;
	NODE_EACH (shard, shards) {
		struct words replicas = { 0 };

		if (node_read_value(r->arena, shard,
				    &(struct node_field){ "shards", .words = &replicas },
				    r->err) < 0)
			return -1;
		if (!replicas.count)
			return node_error(shard, r->err, "a shard needs a node");
		for (size_t i = 0; i < replicas.count; i++)
			if (add_node(r, c, shard, replicas.items[i]) < 0)
				return -1;
		c->nshards++;
	}
	c->distributed = c->nshards;
	c->nshards += !c->nshards;
	return 0;
}

static struct placement *add_placement(struct reader *r, const struct node *at, const char *set)
{
	struct clusters *all = r->clusters;
	struct placement *placement;

	for (size_t i = 0; i < all->nplacements; i++) {
		if (!strcmp(all->placements[i].storage_set, set)) {
			node_error(at, r->err, "the storage set \"%s\" has a place already", set);
			return NULL;
		}
	}
	placement = ARENA_PUSH(r->arena, all->placements, all->nplacements);
	if (!placement)
		error_oom(r->err);
	else
		placement->storage_set = set;
	return placement;
}

static int add_slice(struct reader *r, struct placement *placement, const struct cluster *cluster)
{
	const struct cluster **slot = ARENA_PUSH(r->arena, placement->slices, placement->nslices);

	if (!slot)
		return error_oom(r->err);
	*slot = cluster;
	return 0;
}

static int hold_others(struct reader *r, const struct cluster *cluster)
{
	struct placement *others = ARENA_NEW(r->arena, struct placement);

	r->clusters->others = others;
	return others ? add_slice(r, others, cluster) : error_oom(r->err);
}

static int place_sets(struct reader *r, const struct cluster *c, const struct node *node,
		      struct words sets)
{
	for (size_t i = 0; i < sets.count; i++) {
		struct placement *placement = add_placement(r, node, sets.items[i]);

		if (!placement || add_slice(r, placement, c) < 0)
			return -1;
		if (c->replica_of && !str_ends(str_from(sets.items[i]), READ_ONLY_SUFFIX))
			return node_error(node, r->err,
					  "read-only replicas serve only sets like \"events_ro\", "
					  "not \"%s\"",
					  sets.items[i]);
	}
	if (node_get(node, "storage_sets"))
		return 0;
	if (!r->clusters->others && !c->replica_of)
		return hold_others(r, c);
	node_error(node, r->err, "the cluster \"%s\" needs \"storage_sets\"", c->name);
	return error_hint(r->err, "Only one cluster may leave it out; give [] to one that holds "
				  "only slices.");
}

static int check_replication(struct reader *r, struct cluster *c, const struct node *node)
{
	bool needed = c->nnodes > c->nshards || c->replica_of;

	if (!node_get(node, "replicated"))
		c->replicated = needed;
	if (needed && !c->replicated)
		return node_error(node, r->err, "a cluster with replicas must be replicated");
	if (c->replica_of && (!c->replica_of->replicated || c->replica_of->nshards != c->nshards ||
			      c->replica_of->distributed != c->distributed))
		return node_error(node, r->err,
				  "\"%s\" must be replicated, and have as many shards",
				  c->replica_of->name);
	return 0;
}

static int read_cluster(struct reader *r, const struct node *node)
{
	struct cluster *c = &r->clusters->list[r->clusters->count];
	const char *password_setting = NULL, *replica_of = NULL, *address = NULL;
	const struct node *shards = NULL;
	struct words sets = { 0 };
	const struct node_field fields[] = {
		{ "name", true, .text = &c->name },
		{ "node", .text = &address },
		{ "shards", .list = &shards },
		{ "storage_sets", .words = &sets },
		{ "replicated", .flag = &c->replicated },
		{ "replica_of", .text = &replica_of },
		{ "user", .text = &c->user },
		{ "password", .text = &c->password },
		{ "password_setting", .text = &password_setting },
		{ "database", .text = &c->database },
		{ "secure", .text = &c->secure },
		{ "ca_certs", .text = &c->ca_certs },
		{ "verify", .text = &c->verify },
		{ 0 },
	};

	if (node_read(r->arena, node, fields, r->err) < 0 || read_nodes(r, c, node) < 0 ||
	    (replica_of && !(c->replica_of = find_cluster(r, node, replica_of))) ||
	    check_replication(r, c, node) < 0)
		return -1;
	if (password_setting && !(c->password = setting(password_setting, NULL)))
		return node_error(node, r->err, "%s is not set", password_setting);
	for (size_t i = 0; i < r->clusters->count; i++)
		if (!strcmp(r->clusters->list[i].name, c->name))
			return node_error(node, r->err, "there are two clusters named \"%s\"",
					  c->name);
	c->index = r->clusters->count++;
	return place_sets(r, c, node, sets);
}

/* Give "N" or "FIRST..LAST" to the placement's last slice. */
static int take_partitions(struct reader *r, struct placement *p, const struct node *at,
			   const char *range, bool *taken)
{
	const char *dots = strstr(range, "..");
	uint64_t first, last;

	if (!parse_u64(dots ? (struct str){ range, dots - range } : str_from(range), &first) ||
	    !parse_u64(str_from(dots ? dots + 2 : range), &last) || first > last ||
	    last >= SLICE_PARTITIONS)
		return node_error(at, r->err, "\"%s\" is no number or range within 0..%d", range,
				  SLICE_PARTITIONS - 1);
	for (unsigned i = first; i <= last; i++) {
		if (taken[i])
			return node_error(at, r->err, "logical partition %u is in two slices", i);
		taken[i] = true;
		p->slice_of[i] = p->nslices - 1;
	}
	return 0;
}

static int read_slice(struct reader *r, struct placement *p, const struct node *node, bool *taken)
{
	const struct cluster *cluster = find_cluster(r, node, node->key);
	struct words ranges = { 0 };

	if (!cluster || add_slice(r, p, cluster) < 0 ||
	    node_read_value(r->arena, node, &(struct node_field){ node->key, .words = &ranges },
			    r->err))
		return -1;
	if (cluster->distributed != p->slices[0]->distributed ||
	    cluster->replicated != p->slices[0]->replicated || cluster->replica_of)
		return node_error(
			node, r->err,
			"slices must be writable, and alike in having shards and replicas");
	for (size_t i = 0; i < ranges.count; i++)
		if (take_partitions(r, p, node, ranges.items[i], taken) < 0)
			return -1;
	return 0;
}

static int read_sliced_set(struct reader *r, const struct node *node)
{
	struct placement *placement = add_placement(r, node, node->key);
	bool taken[SLICE_PARTITIONS] = { 0 };

	if (!placement || node_expect(node, NODE_MAP, r->err) < 0)
		return -1;
	NODE_EACH (slice, node) {
		if (read_slice(r, placement, slice, taken) < 0)
			return -1;
	}
	for (unsigned i = 0; i < SLICE_PARTITIONS; i++)
		if (!taken[i])
			return node_error(node, r->err, "logical partition %u is in no slice", i);
	return 0;
}

static int read_file(struct reader *r, const char *path)
{
	const struct node *documents = node_parse_file(r->arena, path, r->err);
	const struct node *list = NULL, *slices = NULL;
	int version = 0;
	const struct node_field fields[] = {
		{ "version", .choice = &version, .choices = (const char *[]){ "v1", NULL } },
		{ "clusters", true, .list = &list },
		{ "slices", .map = &slices },
		{ 0 },
	};

	if (!documents)
		return -1;
	if (documents->count != 1)
		return error_set(r->err, ST_USAGE, "%s: expected one YAML document", path);
	if (node_read(r->arena, documents->items, fields, r->err) < 0)
		return -1;
	if (!list->count)
		return node_error(list, r->err, "there is no cluster");
	r->clusters->list = ARENA_ARRAY(r->arena, struct cluster, list->count);
	if (!r->clusters->list)
		return error_oom(r->err);
	NODE_EACH (cluster, list) {
		if (read_cluster(r, cluster) < 0)
			return -1;
	}
	NODE_EACH (set, slices) {
		if (read_sliced_set(r, set) < 0)
			return -1;
	}
	return 0;
}

static int describe_default(struct reader *r)
{
	struct cluster *cluster = ARENA_NEW(r->arena, struct cluster);
	struct cluster_node *node = ARENA_NEW(r->arena, struct cluster_node);

	if (!cluster || !node)
		return error_oom(r->err);
	*cluster = (struct cluster){ .name = "default", .nodes = node, .nnodes = 1, .nshards = 1 };
	*r->clusters = (struct clusters){ .list = cluster, .count = 1 };
	return hold_others(r, cluster);
}

const struct clusters *clusters_load(struct arena *arena, struct error *err)
{
	struct reader r = { arena, ARENA_NEW(arena, struct clusters), err };
	const char *path = setting("SNUBA_CLUSTERS", NULL);

	if (!r.clusters) {
		error_oom(err);
		return NULL;
	}
	r.clusters->path = path;
	return (path ? read_file(&r, path) : describe_default(&r)) < 0 ? NULL : r.clusters;
}
