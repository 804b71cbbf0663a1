/* snuba-insert: store batch files in ClickHouse. */
#include <fcntl.h>
#include <inttypes.h>
#include <unistd.h>

#include "backend.h"
#include "cli.h"
#include "consume/inserter.h"

static void show_progress(const struct inserter *in)
{
	cli_progress("%" PRIu64 " rows in %" PRIu64 " batches", in->rows, in->stored);
}

static struct inserter inserter = { .patience_ms = 300000,
				    .reporter.line = backend_notice,
				    .progress = show_progress };

static const struct cli_option options[] = {
	{ "again", .help = "store batches even if they are in already", .flag = &inserter.again },
	{ "patience", 0, "TIME", "how long to wait out trouble with ClickHouse (5m; 0 is for ever)",
	  .duration_ms = &inserter.patience_ms },
	{ 0 },
};

static const struct cli_tool tool = {
	"snuba-insert",
	"[options] [file...]",
	"Store the batches that \"snuba-consume --emit batches\" writes.  Each is stored once.",
	"snuba-consume --storage errors --emit batches events.jsonl | snuba-insert",
	options,
};

static int insert_file(const char *path, struct error *err)
{
	bool standard = !strcmp(path, "-");
	int fd = standard ? STDIN_FILENO : open(path, O_RDONLY | O_CLOEXEC), result;

	if (fd < 0) {
		error_errno(err, "cannot read %s", path);
		err->status = ST_USAGE;
		return -1;
	}
	result = inserter_read(&inserter, fd, standard ? "<stdin>" : path, err);
	if (!standard)
		close(fd);
	return result;
}

int main(int argc, char **argv)
{
	struct cli_list files = cli_parse(&tool, argc, argv);
	struct error err = ERROR_INIT;

	if ((inserter.catalog = catalog_open(&err)) &&
	    (inserter.db = backend_open(inserter.catalog, false, &err)) &&
	    (inserter.state = state_open(inserter.db, &err)))
		for (size_t i = 0; !err.status && (i < files.count || !i); i++)
			insert_file(files.count ? files.items[i] : "-", &err);
	if (!err.status)
		inserter_finish(&inserter, &err);
	if (inserter.skipped)
		cli_note("skipped %" PRIu64 " of %" PRIu64 " batches, which were in already",
			 inserter.skipped, inserter.stored + inserter.skipped + inserter.refused);
	if (inserter.refused)
		cli_set_status(ST_REJECTED);
	inserter_release(&inserter);
	state_close(inserter.state);
	clickhouse_close(inserter.db);
	catalog_close(inserter.catalog);
	return cli_finish(&err);
}
