/*
 * What a crash or a full disk leaves of the data, and ClickHouse does not mend by itself.
 *
 * ClickHouse logs an insert's token just before it renames the new part into place.  A kill between
 * the two would lose the part for good, because the retry counts as a repeat.  Both steps happen
 * under the table's lock, so only the last part of each table's log can be missing.
 *
 * A line of the log is "1" (added) or "2" (dropped), a part's name and a token, with tabs between.
 */
#include <dirent.h>
#include <glob.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/io.h"
#include "base/number.h"
#include "engine/prepare.h"

/* A part is named PARTITION_FIRST_LAST_LEVEL, perhaps with _MUTATION after that. */
struct part {
	struct str partition;
	uint64_t first, last;
};

static bool parse_part(struct str name, struct part *part)
{
	struct str first, last;

	return str_split(&name, '_', &part->partition) && str_split(&name, '_', &first) &&
	       str_split(&name, '_', &last) && parse_u64(first, &part->first) &&
	       parse_u64(last, &part->last);
}

/* Is that part in the table's directory, by itself or merged into another?  If in doubt, yes. */
static bool is_stored(const char *logs, struct str name)
{
	struct part wanted, part;
	const struct dirent *entry;
	char path[PATH_MAX];
	bool found = false;
	DIR *table;

	snprintf(path, sizeof(path), "%s/..", logs);
	if (!parse_part(name, &wanted) || !(table = opendir(path)))
		return true;
	while (!found && (entry = readdir(table)))
		found = parse_part(str_from(entry->d_name), &part) &&
			str_eq(part.partition, wanted.partition) && part.first <= wanted.first &&
			wanted.last <= part.last;
	closedir(table);
	return found;
}

/* Where the line that holds log[at] starts. */
static size_t line_start(struct str log, size_t at)
{
	const char *newline = memrchr(log.p, '\n', at);

	return newline ? (size_t)(newline - log.p) + 1 : 0;
}

/* The part that the log's last line adds, or an empty name. */
static struct str last_added(struct str log)
{
	struct str line, operation, name;

	if (!log.len)
		return STR("");
	line = str_after(log, line_start(log, log.len - 1));
	if (str_split(&line, '\t', &operation) && str_is(operation, "1") &&
	    str_split(&line, '\t', &name))
		return name;
	return STR("");
}

/* How much of a log is true: not a line that was cut short, nor the tokens of a missing part. */
static size_t true_length(const char *logs, struct str log)
{
	struct str name;

	log.len = line_start(log, log.len);
	name = last_added(log);
	if (name.len && !is_stored(logs, name))
		while (str_eq(last_added(log), name))
			log.len = line_start(log, log.len - 1);
	return log.len;
}

static int is_log(const struct dirent *entry)
{
	return str_starts(str_from(entry->d_name), "deduplication_log_");
}

static int repair_table(const char *logs, struct error *err)
{
	struct dirent **names;
	int count = scandir(logs, &names, is_log, versionsort), result = 0;
	struct buf log = BUF_INIT;
	char path[PATH_MAX];

	if (count < 0)
		return error_errno(err, "cannot read %s", logs);
	while (count--) {
		if (!result && !log.len) { /* until the newest that is not empty */
			snprintf(path, sizeof(path), "%s/%s", logs, names[count]->d_name);
			result = io_read_file(path, SIZE_MAX, &log, err);
		}
		free(names[count]);
	}
	free(names);
	if (!result && log.len && truncate(path, (off_t)true_length(logs, buf_str(&log))) < 0)
		result = error_errno(err, "cannot repair %s", path);
	buf_release(&log);
	return result;
}

static int repair_tokens(struct error *err)
{
	glob_t tables = { 0 };
	int result = 0;

	/* A clean stop removes this file.  A part that is missing after one was deleted on purpose.
	 */
	if (access("data/status", F_OK) < 0)
		return 0;
	if (glob("data/store/*/*/deduplication_logs", 0, NULL, &tables) == GLOB_NOSPACE)
		result = error_oom(err);
	for (size_t i = 0; !result && i < tables.gl_pathc; i++)
		result = repair_table(tables.gl_pathv[i], err);
	globfree(&tables);
	return result;
}

/* A database that was made on a full disk has an empty definition, which fails every later start.
 */
static int forget_unborn(struct error *err)
{
	glob_t files = { 0 };
	struct stat file;
	int result = 0;

	if (glob("data/metadata/*.sql", 0, NULL, &files) == GLOB_NOSPACE)
		result = error_oom(err);
	for (size_t i = 0; !result && i < files.gl_pathc; i++)
		if (stat(files.gl_pathv[i], &file) == 0 && !file.st_size &&
		    unlink(files.gl_pathv[i]) < 0)
			result = error_errno(err, "cannot remove %s", files.gl_pathv[i]);
	globfree(&files);
	return result;
}

int engine_repair(struct error *err)
{
	return forget_unborn(err) < 0 ? -1 : repair_tokens(err);
}
