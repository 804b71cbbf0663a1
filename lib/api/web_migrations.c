/* GET /ui/migrations compares the nodes with the catalog, and POST mends them. */
#include "api/reply.h"
#include "api/routes.h"
#include "base/json_write.h"
#include "migrate/describe.h"

static const char *const risks[] = {
	[RISK_NONE] = "safe",	    [RISK_DESTROYS] = "destroys", [RISK_LEFTOVER] = "leftover",
	[RISK_BLOCKED] = "blocked", [RISK_REMARK] = "remark",	  [RISK_INCIDENTAL] = "incidental",
};

static void put_text(struct buf *out, const char *key, const char *text)
{
	json_put_key(out, key);
	json_put_cstr(out, text);
}

static void put_change(struct buf *out, const struct change *change, const struct error *failure)
{
	json_put_open(out, '{');
	put_text(out, "node", change->site->name);
	put_text(out, "object", change->object);
	put_text(out, "what", change->what);
	put_text(out, "risk", risks[change->risk]);
	put_text(out, "failure", failure ? failure->message : NULL);
	json_put_key(out, "drift");
	json_put_bool(out, change_is_drift(change));
	buf_addc(out, '}');
}

static void put_site(struct buf *out, const struct site *site)
{
	json_put_open(out, '{');
	put_text(out, "name", site->name);
	put_text(out, "cluster", site->cluster->name);
	put_text(out, "version", site->version);
	json_put_key(out, "shard");
	json_put_u64(out, site->node->shard + 1);
	json_put_key(out, "tables");
	json_put_u64(out, site->nobjects);
	buf_addc(out, '}');
}

static void put_migration(struct buf *out, const struct migration *migration)
{
	struct buf sql = BUF_INIT;

	json_put_raw(out, STR("\"nodes\":["));
	for (size_t i = 0; i < migration->nsites; i++)
		put_site(out, &migration->sites[i]);
	buf_adds(out, "],\"changes\":[");
	for (size_t i = 0; i < migration->nchanges; i++)
		put_change(out, &migration->changes[i], NULL);
	buf_addc(out, ']');
	describe_sql(&sql, migration, NULL, false);
	put_text(out, "sql", buf_cstr(&sql));
	out->failed |= sql.failed;
	buf_release(&sql);
}

static void reply_migration(struct exchange *x, const struct migration *migration,
			    const struct error *err)
{
	if (!migration) {
		reply_error(x, err);
		return;
	}
	put_migration(&x->tail, migration);
	reply_end(x);
}

void serve_web_migrations(struct exchange *x)
{
	struct error err = ERROR_INIT;

	json_put_open(&x->tail, '{');
	reply_migration(x, migrate_plan(&x->arena, x->api->catalog, x->api->runner.db, &err), &err);
}

static void note_applied(void *out, const struct change *change, const struct error *failure)
{
	put_change(out, change, failure);
}

/* Changes that destroy data are left to "snuba-migrate --allow-drop". */
void serve_web_migrate(struct exchange *x)
{
	const struct migrate_options how = { .wait_ms = x->api->timeout_ms,
					     .applied = note_applied,
					     .arg = &x->tail };
	struct error err = ERROR_INIT;
	const struct migration *left;

	buf_adds(&x->tail, "{\"applied\":[");
	left = migrate_up(&x->arena, x->api->catalog, x->api->runner.db, &how, &err);
	buf_addc(&x->tail, ']');
	reply_migration(x, left, &err);
}
