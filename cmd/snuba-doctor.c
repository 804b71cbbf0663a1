/* snuba-doctor: say what is wrong with an installation, and how to mend it. */
#include "backend.h"
#include "base/settings.h"
#include "cli.h"
#include "doctor/doctor.h"

static struct doctor_options how = DOCTOR_DEFAULTS;
static struct cli_list skipped;
static bool json, quiet;

static const struct cli_option options[] = {
	{ "json", .flag = &json, .help = "print the report as one JSON object" },
	{ "quiet", 'q', .flag = &quiet, .help = "print only findings, as for cron" },
	{ "skip", .arg = "CHECK", .list = &skipped,
	  .help = "leave out this check; may be repeated" },
	{ "max-lag", .arg = "TIME", .duration_ms = &how.max_lag_ms,
	  .help = "how long a message may wait in Kafka (10m)" },
	{ "max-disk", .arg = "PERCENT", .count = &how.max_disk_percent,
	  .help = "how full a disk may be (90)" },
	{ "since", .arg = "TIME", .duration_ms = &how.quarantine_ms,
	  .help = "how far back to look in the quarantine (1d)" },
	{ "grace", .arg = "TIME", .duration_ms = &how.grace_ms,
	  .help = "how late a subscription may be (2m)" },
	{ 0 },
};

static const struct cli_tool tool = {
	.name = "snuba-doctor",
	.usage = "[options] [CHECK...]",
	.summary =
		"Say what is wrong with an installation and how to mend it; exit with 1 if anything is.\n"
		"The checks are clickhouse, schema, parts, disk, topics, offsets, redis, quarantine and\n"
		"subscriptions.",
	.example = "snuba-doctor\nsnuba-doctor --json offsets | jq .findings",
	.options = options,
};

static unsigned mask_of(struct cli_list names)
{
	unsigned mask = 0;

	for (size_t i = 0; i < names.count; i++)
		mask |= 1U << cli_choose("check", names.items[i], check_names);
	return mask;
}

static void examine(const struct patient *patient, struct error *err)
{
	struct arena arena = ARENA_INIT;
	struct diagnosis diagnosis;
	struct buf out = BUF_INIT;

	if (doctor_examine(patient, &how, &arena, &diagnosis, err) == 0) {
		if (json) {
			diagnosis_write_json(&out, &diagnosis);
			buf_addc(&out, '\n');
		} else {
			diagnosis_write_text(&out, &diagnosis, !quiet);
		}
		cli_write_buf(&out, err);
		if (diagnosis.count)
			cli_set_status(ST_REJECTED);
	}
	buf_release(&out);
	arena_release(&arena);
}

int main(int argc, char **argv)
{
	struct cli_list chosen = cli_parse(&tool, argc, argv);
	struct error err = ERROR_INIT;
	struct patient p = { 0 };

	how.skip = mask_of(skipped) | (chosen.count ? ~mask_of(chosen) : 0);
	if (how.max_disk_percent > 100)
		cli_usage("--max-disk takes a number from 0 to 100");
	if ((p.catalog = catalog_open(&err)) && (p.db = backend_open(p.catalog, false, &err)) &&
	    (p.state = state_open(p.db, &err)) &&
	    (!setting("DEFAULT_BROKERS", NULL) ||
	     (p.kafka = kafka_open(NULL, (struct reporter){ 0 }, &err))))
		examine(&p, &err);
	kafka_close(p.kafka);
	state_close(p.state);
	clickhouse_close(p.db);
	catalog_close(p.catalog);
	return cli_finish(&err);
}
