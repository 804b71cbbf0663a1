#include "stream/marks.h"

#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>
#include <xxhash.h>

#include "base/json_read.h"
#include "base/json_write.h"
#include "base/number.h"

enum { MARK_VERSION = 1, HASHED_BYTES = 4096 };

void position_hash(struct position *position, struct str line)
{
	position->line_hashed = line.len < HASHED_BYTES ? (int64_t)line.len : HASHED_BYTES;
	position->line_hash = XXH3_64bits(line.p, (size_t)position->line_hashed);
}

/* Not by where the line ends: it may have gained its LF since. */
bool position_eq(const struct position *a, const struct position *b)
{
	return a->line_at == b->line_at && a->line_hash == b->line_hash;
}

bool file_holds(int fd, const struct position *position)
{
	size_t len = (size_t)position->line_hashed;
	char line[HASHED_BYTES];

	if (!position->at)
		return true;
	return len <= sizeof(line) && pread(fd, line, 1, position->at - 1) == 1 &&
	       pread(fd, line, len, position->line_at) == (ssize_t)len &&
	       XXH3_64bits(line, len) == position->line_hash;
}

enum likeness mark_compare(const struct mark *mark, const char *path)
{
	enum likeness likeness = FILE_OTHER;
	struct stat st;
	int fd;

	if (stat(path, &st) < 0 || !S_ISREG(st.st_mode))
		return FILE_OTHER;
	fd = open(path, O_RDONLY | O_CLOEXEC);
	if (fd < 0)
		return FILE_OTHER;
	if (file_holds(fd, &mark->head)) {
		if (file_holds(fd, &mark->known))
			likeness = st.st_ino == mark->inode ? FILE_SAME : FILE_COPY;
		else if (st.st_size < mark->known.at)
			likeness = FILE_EARLIER;
	}
	close(fd);
	return likeness;
}

void mark_stat(struct mark *mark, int fd)
{
	struct stat st;

	if (fstat(fd, &st) == 0) {
		mark->inode = st.st_ino;
		mark->mtime_ns = stat_mtime_ns(&st);
	}
}

static struct mark *add_mark(struct marks *marks, struct error *err)
{
	struct mark *mark = ARENA_NEW(&marks->arena, struct mark);
	struct mark **slot = mark ? ARENA_PUSH(&marks->arena, marks->list, marks->count) : NULL;

	if (!slot) {
		error_oom(err);
		return NULL;
	}
	*mark = (struct mark){ (int)marks->count - 1, .path = "", .found = "", .note = "" };
	return *slot = mark;
}

/* While the marked file is still where it was, another with the same lines is a second file. */
static bool is_marked_file(const struct mark *mark, int fd)
{
	struct stat st;

	if (fd < 0)
		return true;
	return file_holds(fd, &mark->known) && fstat(fd, &st) == 0 &&
	       (st.st_ino == mark->inode || mark_compare(mark, mark->found) != FILE_SAME);
}

struct mark *marks_find(struct marks *marks, int fd, const struct position *head, struct error *err)
{
	struct mark *mark;

	for (size_t i = marks->count; i--;) {
		mark = marks->list[i];
		if (position_eq(&mark->head, head) && is_marked_file(mark, fd))
			return mark;
	}
	mark = add_mark(marks, err);
	if (mark)
		mark->head = *head;
	return mark;
}

struct mark *marks_latest(const struct marks *marks, const char *path)
{
	for (size_t i = marks->count; i--;)
		if (!strcmp(marks->list[i]->path, path))
			return marks->list[i];
	return NULL;
}

static void put_position(struct buf *out, const char *key, const struct position *position)
{
	json_put_key(out, key);
	json_put_open(out, '[');
	json_put_i64(out, position->at);
	json_put_i64(out, position->line_number);
	json_put_i64(out, position->line_at);
	json_put_i64(out, position->line_hashed);
	json_put_u64(out, position->line_hash);
	buf_addc(out, ']');
}

static struct position read_position(struct json *j)
{
	uint64_t n[5] = { 0 };
	size_t count = 0;

	for (json_array(j); json_item(j); count++)
		n[count % ARRAY_SIZE(n)] = json_u64(j);
	if (count != ARRAY_SIZE(n))
		json_fail(j, "expected five numbers");
	return (struct position){ (int64_t)n[0], (int64_t)n[1], (int64_t)n[2], (int64_t)n[3],
				  n[4] };
}

enum commit_result mark_save(const struct mark *mark, const struct bookmarks *to,
			     const struct position *done, const struct position *promised,
			     const char *note, struct error *err)
{
	enum commit_result result = COMMIT_FAILED;
	struct buf text = BUF_INIT;
	char name[16];

	json_put_open(&text, '{');
	json_put_key(&text, "version");
	json_put_i64(&text, MARK_VERSION);
	json_put_key(&text, "path");
	json_put_cstr(&text, mark->path);
	json_put_key(&text, "found");
	json_put_cstr(&text, mark->found);
	json_put_key(&text, "inode");
	json_put_u64(&text, mark->inode);
	json_put_key(&text, "mtime_ns");
	json_put_i64(&text, mark->mtime_ns);
	put_position(&text, "head", &mark->head);
	put_position(&text, "done", done);
	put_position(&text, "promised", promised);
	json_put_key(&text, "note");
	json_put_cstr(&text, note);
	buf_addc(&text, '}');
	snprintf(name, sizeof(name), "%010d", mark->part);
	if (buf_check(&text, err) == 0)
		result = to->save(to->arg, name, buf_cstr(&text), err);
	buf_release(&text);
	return result;
}

static int read_mark(struct mark *mark, struct str text, struct arena *arena, struct error *err)
{
	struct str key;
	struct json j;

	json_init(&j, text, arena);
	for (json_object(&j); json_key(&j, &key);)
		if (str_is(key, "version")) {
			if (json_i64(&j) != MARK_VERSION)
				json_fail(&j, "a later release wrote it");
		} else if (str_is(key, "path"))
			mark->path = arena_cstr(arena, json_string(&j));
		else if (str_is(key, "found"))
			mark->found = arena_cstr(arena, json_string(&j));
		else if (str_is(key, "inode"))
			mark->inode = json_u64(&j);
		else if (str_is(key, "mtime_ns"))
			mark->mtime_ns = json_i64(&j);
		else if (str_is(key, "head"))
			mark->head = read_position(&j);
		else if (str_is(key, "done"))
			mark->read = read_position(&j);
		else if (str_is(key, "promised"))
			mark->known = read_position(&j);
		else if (str_is(key, "note"))
			mark->note = arena_cstr(arena, json_string(&j));
		else
			json_skip(&j);
	return arena->failed ? error_oom(err) : json_finish(&j, err);
}

int marks_load(struct marks *marks, const struct bookmarks *saved, struct error *err)
{
	for (size_t i = 0; i < saved->count; i++) {
		struct mark *mark = NULL;
		uint64_t part;

		if (!parse_u64(str_from(saved->names[i]), &part) || part > INT32_MAX)
			continue;
		/* A file of which nothing was ever committed leaves a blank that matches none. */
		while (marks->count <= part)
			if (!add_mark(marks, err))
				return -1;
		mark = marks->list[part];
		if (read_mark(mark, str_from(saved->values[i]), &marks->arena, err) < 0) {
			err->status = ST_SERVICE;
			return error_prefix(err, "cannot read a saved position");
		}
	}
	return 0;
}
