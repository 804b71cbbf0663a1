/* ClickHouse's configuration, written anew at each start. */
#include <errno.h>
#include <openssl/sha.h>
#include <unistd.h>

#include "base/io.h"
#include "engine/engine.h"
#include "engine/prepare.h"

/* libchdb's defaults suit a one-shot tool: two merge threads, and nothing synced to disk. */
static const char server[] =

	"  <listen_host>" ENGINE_HOST "</listen_host>\n"
	"  <users_config>users.xml</users_config>\n"
	"  <send_crash_reports><enabled>false</enabled></send_crash_reports>\n"
	"  <logger>\n"
	"    <log>engine.log</log> <console>0</console> <size>10M</size> <count>2</count>\n"
	"  </logger>\n"
	"  <log-level>information</log-level>\n"
	"  <background_pool_size>4</background_pool_size>\n"
	"  <background_schedule_pool_size>8</background_schedule_pool_size>\n"
	"  <max_concurrent_queries>100</max_concurrent_queries>\n"
	"  <max_server_memory_usage_to_ram_ratio>0.5</max_server_memory_usage_to_ram_ratio>\n"
	"  <database_atomic_delay_before_drop_table_sec>0"
	"</database_atomic_delay_before_drop_table_sec>\n"
	"  <merge_tree>\n"
	"    <old_parts_lifetime>10</old_parts_lifetime>\n"
	"    <fsync_after_insert>1</fsync_after_insert>\n"
	"    <fsync_part_directory>1</fsync_part_directory>\n"
	"    <min_rows_to_fsync_after_merge>1</min_rows_to_fsync_after_merge>\n"
	"  </merge_tree>\n"
	"  <http_handlers>\n"
	"    <rule><url>/ping</url><handler><type>ping</type></handler></rule>\n"
	"    <rule>\n"
	"      <headers><X-ClickHouse-User>regex:writer|reader</X-ClickHouse-User></headers>\n"
	"      <handler><type>dynamic_query_handler</type></handler>\n"
	"    </rule>\n"
	"  </http_handlers>\n";

/*
 * ClickHouse does not start unless "default" has an empty password.  So that user may have one
 * session, which the engine itself takes.
 */
static const char profiles[] = "  <profiles>\n"
			       "    <default/>\n"
			       "    <boot><max_sessions_for_user>1</max_sessions_for_user></boot>\n"
			       "    <reader><readonly>2</readonly></reader>\n"
			       "  </profiles>\n";

static const char *const boot_grants[] = {
	"GRANT SYSTEM LISTEN ON *.*",
	"GRANT CREATE DATABASE ON " ENGINE_DATABASE ".*",
	NULL,
};

static const char *const reader_grants[] = {
	"GRANT SELECT, dictGet ON *.*",
	"REVOKE SELECT ON system.*",
	NULL,
};

/* Neither user gets a source (file, url, remote) or a table engine that leads outside. */
static const char *const writer_grants[] = {
	"GRANT SELECT, INSERT, ALTER, DROP, TRUNCATE, OPTIMIZE, SHOW, dictGet, KILL QUERY ON *.*",
	"GRANT CREATE DATABASE, CREATE TABLE, CREATE VIEW, CREATE ARBITRARY TEMPORARY TABLE ON *.*",
	"GRANT SYSTEM MERGES, SYSTEM TTL MERGES, SYSTEM FLUSH, SYSTEM DROP CACHE ON *.*",
	"GRANT SYSTEM DROP REPLICA, SYSTEM RESTART REPLICA, SYSTEM SYNC REPLICA ON *.*",
	NULL,
};

static const char *const table_engines[] = {
	"Buffer", "Distributed", "Memory", "Merge", "Null",
};

static const char *const merge_trees[] = {
	"", "Aggregating", "Collapsing", "Replacing", "Summing", "VersionedCollapsing",
};

static void open_user(struct buf *xml, const char *name, const char *profile, const char *password,
		      const char *const *grants)
{
	unsigned char hash[SHA256_DIGEST_LENGTH];

	buf_printf(xml, "    <%s>\n      ", name);
	if (password) {
		SHA256((const unsigned char *)password, strlen(password), hash);
		buf_adds(xml, "<password_sha256_hex>");
		buf_add_hex(xml, hash, sizeof(hash));
		buf_adds(xml, "</password_sha256_hex>\n");
	} else {
		buf_adds(xml, "<password></password>\n");
	}
	buf_printf(xml, "      <networks><ip>%s</ip></networks>\n", ENGINE_HOST);
	buf_printf(xml, "      <profile>%s</profile>\n      <grants>\n", profile);
	for (; *grants; grants++)
		buf_printf(xml, "        <query>%s</query>\n", *grants);
}

static void close_user(struct buf *xml, const char *name)
{
	buf_printf(xml, "      </grants>\n    </%s>\n", name);
}

static void grant_engine(struct buf *xml, const char *a, const char *b, const char *c)
{
	buf_printf(xml, "        <query>GRANT TABLE ENGINE ON %s%s%s</query>\n", a, b, c);
}

static void add_users(struct buf *xml, const char *password)
{
	buf_printf(xml, "%s  <users>\n", profiles);
	open_user(xml, "default", "boot", NULL, boot_grants);
	close_user(xml, "default");
	open_user(xml, "reader", "reader", password, reader_grants);
	close_user(xml, "reader");
	open_user(xml, "writer", "default", password, writer_grants);
	for (size_t i = 0; i < ARRAY_SIZE(table_engines); i++)
		grant_engine(xml, "", table_engines[i], "");
	for (size_t i = 0; i < ARRAY_SIZE(merge_trees); i++) {
		grant_engine(xml, "", merge_trees[i], "MergeTree");
		grant_engine(xml, "Replicated", merge_trees[i], "MergeTree");
	}
	close_user(xml, "writer");
	buf_adds(xml, "  </users>\n");
}

/* Write the elements in body as a document, and free them. */
static int save(const char *path, struct buf *body, struct error *err)
{
	struct buf xml = BUF_INIT;
	int result;

	buf_printf(&xml,
		   "<!-- Written at each start.  Put changes in ../engine.d. -->\n"
		   "<clickhouse>\n%s</clickhouse>\n",
		   buf_cstr(body));
	result = body->failed || xml.failed ? error_oom(err)
					    : io_replace_file(path, buf_str(&xml), err);
	buf_release(&xml);
	buf_release(body);
	return result;
}

int engine_configure(const char *password, unsigned http_port, unsigned tcp_port, struct error *err)
{
	struct buf config = BUF_INIT, users = BUF_INIT;

	if (io_make_dirs("../engine.d", err) < 0)
		return -1;
	if (symlink("../engine.d", "config.d") < 0 && errno != EEXIST)
		return error_errno(err, "cannot link config.d to ../engine.d");

	buf_printf(&config, "%s  <http_port>%u</http_port>\n", server, http_port);
	if (tcp_port)
		buf_printf(&config, "  <tcp_port>%u</tcp_port>\n", tcp_port);
	if (save("config.xml", &config, err) < 0)
		return -1;
	add_users(&users, password);
	return save("users.xml", &users, err);
}
