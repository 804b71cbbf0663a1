#include "migrate/describe.h"

static bool is_chosen(const struct site *site, const char *only)
{
	return !only || !strcmp(site->name, only);
}

static void add_flat(struct buf *out, const char *text)
{
	for (; *text; text++)
		buf_addc(out, (unsigned char)*text < ' ' ? ' ' : *text);
}

static void add_difference(struct buf *out, const struct change *change)
{
	add_flat(out, change->object);
	buf_adds(out, ": ");
	add_flat(out, change->what);
}

static const char *caveat(const struct change *change)
{
	switch (change->risk) {
	case RISK_DESTROYS:
		return " (mending it can destroy data, and needs --allow-drop)";
	case RISK_LEFTOVER:
		return " (--allow-drop removes it)";
	default:
		return "";
	}
}

void describe_change(struct buf *out, const struct change *change)
{
	buf_printf(out, "%s: ", change->site->name);
	add_difference(out, change);
}

static void add_line(struct buf *out, const struct change *change)
{
	describe_change(out, change);
	buf_printf(out, "%s\n", caveat(change));
}

static void add_statement(struct buf *out, const char *sql, bool held)
{
	for (struct str rest = str_from(sql), line; str_split(&rest, '\n', &line);)
		buf_printf(out, "%s%.*s%s\n", held ? "-- " : "", STR_ARG(line),
			   rest.len ? "" : ";");
	buf_addc(out, '\n');
}

static void add_script(struct buf *out, const struct migration *m, const struct site *site,
		       bool allow_drop)
{
	bool first = true;

	for (const struct change *c = m->changes; c < m->changes + m->nchanges; c++) {
		if (c->site != site)
			continue;
		if (first && m->nsites > 1)
			buf_printf(out, "-- On %s, in shard %u of the cluster %s\n\n", site->name,
				   site->node->shard + 1, site->cluster->name);
		first = false;
		buf_adds(out, "-- ");
		add_difference(out, c);
		buf_printf(out, "%s\n%s", allow_drop ? "" : caveat(c), c->sql[0] ? "" : "\n");
		for (const char *const *sql = c->sql; *sql; sql++)
			add_statement(out, *sql, *caveat(c) && !allow_drop);
	}
}

void describe_sql(struct buf *out, const struct migration *m, const char *only, bool allow_drop)
{
	for (size_t i = 0; i < m->nsites; i++)
		if (is_chosen(&m->sites[i], only))
			add_script(out, m, &m->sites[i], allow_drop);
}

void describe_drift(struct buf *out, const struct migration *m, const char *only)
{
	for (const struct change *c = m->changes; c < m->changes + m->nchanges; c++)
		if (is_chosen(c->site, only) && change_is_drift(c))
			add_line(out, c);
}

static void add_state(struct buf *out, const struct migration *m, const struct site *site)
{
	size_t count = 0;

	for (const struct change *c = m->changes; c < m->changes + m->nchanges; c++)
		count += c->site == site && change_is_drift(c);
	if (count)
		buf_printf(out, "%zu difference%s\n", count, count == 1 ? "" : "s");
	else
		buf_adds(out, "current\n");
}

static int widen(int width, const char *text)
{
	return (int)strlen(text) > width ? (int)strlen(text) : width;
}

void describe_status(struct buf *out, const struct migration *m, const char *only)
{
	int node = widen(0, "node"), cluster = widen(0, "cluster"), version = widen(0, "version");

	for (const struct site *s = m->sites; s < m->sites + m->nsites; s++) {
		node = widen(node, s->name);
		cluster = widen(cluster, s->cluster->name);
		version = widen(version, s->version);
	}
	buf_printf(out, "%-*s  %-*s  shard  %-*s  tables  state\n", node, "node", cluster,
		   "cluster", version, "version");
	for (const struct site *s = m->sites; s < m->sites + m->nsites; s++) {
		if (!is_chosen(s, only))
			continue;
		buf_printf(out, "%-*s  %-*s  %5u  %-*s  %6zu  ", node, s->name, cluster,
			   s->cluster->name, s->node->shard + 1, version, s->version, s->nobjects);
		add_state(out, m, s);
	}
	for (const struct change *c = m->changes; c < m->changes + m->nchanges; c++)
		if (is_chosen(c->site, only) && c->risk != RISK_NONE && c->risk != RISK_INCIDENTAL)
			add_line(out, c);
}
