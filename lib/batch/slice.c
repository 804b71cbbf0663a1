#include "batch/slice.h"

#include "batch/vector.h"

/* Once a read has failed, all further ones do. */
struct reader {
	struct str rest;
	bool failed;
	struct arena arena;
	struct buf *out; /* NULL while only looking */
};

static struct str take(struct reader *r, uint64_t count, size_t width)
{
	struct str bytes = { r->rest.p, count * width };

	r->failed |= count > r->rest.len / width;
	if (r->failed)
		return (struct str){ 0 };
	r->rest = str_after(r->rest, bytes.len);
	return bytes;
}

static uint64_t take_varint(struct reader *r)
{
	uint64_t value = 0;

	for (unsigned shift = 0; shift < 64; shift += 7) {
		struct str byte = take(r, 1, 1);

		value |= byte.len ? (uint64_t)(*byte.p & 0x7f) << shift : 0;
		if (!byte.len || !(*byte.p & 0x80))
			break;
	}
	return value;
}

static struct str take_string(struct reader *r)
{
	return take(r, take_varint(r), 1);
}

/* Copy what was taken since start. */
static void pass(struct reader *r, const char *start)
{
	if (r->out)
		buf_add(r->out, start, r->rest.p - start);
}

static void copy_values(struct reader *r, const struct type *type, size_t count, const bool *keep);

/* A width of 0 stands for strings. */
static void copy_scalars(struct reader *r, size_t width, size_t count, const bool *keep)
{
	for (size_t i = 0; i < count && !r->failed; i++) {
		const char *start = r->rest.p;

		take(r, width ? width : take_varint(r), 1);
		if (keep[i])
			pass(r, start);
	}
}

static void copy_lists(struct reader *r, const struct type *type, size_t count, const bool *keep)
{
	struct str ends = take(r, count, sizeof(uint64_t));
	uint64_t total = 0, start = 0, kept = 0;
	bool *inner;

	if (!ends.len)
		return;
	memcpy(&total, ends.p + ends.len - sizeof(total), sizeof(total));
	inner = total <= r->rest.len ? ARENA_ARRAY(&r->arena, bool, total + 1) : NULL;
	r->failed |= !inner;
	for (size_t i = 0; inner && i < count && !r->failed; i++) {
		uint64_t end;

		memcpy(&end, ends.p + i * sizeof(end), sizeof(end));
		r->failed |= end < start || end > total;
		if (keep[i] && r->out && !r->failed) {
			memset(inner + start, true, end - start);
			kept += end - start;
			buf_add(r->out, &kept, sizeof(kept));
		}
		start = end;
	}
	for (size_t i = 0; inner && i < type->nargs; i++)
		copy_values(r, type->args[i], total, inner);
}

static void copy_values(struct reader *r, const struct type *type, size_t count, const bool *keep)
{
	if (type->kind == TYPE_NULLABLE) {
		copy_scalars(r, 1, count, keep);
		type = type->args[0];
	}
	if (type->kind == TYPE_ARRAY || type->kind == TYPE_MAP)
		copy_lists(r, type, count, keep);
	else
		copy_scalars(r, type->size, count, keep);
}

/* Take a column's name and type; NULL if that fails. */
static const struct type *take_head(struct reader *r, struct str *name)
{
	const char *start = r->rest.p;
	struct error ignored;
	const struct type *type;

	*name = take_string(r);
	type = type_parse(&r->arena, take_string(r), &ignored);
	r->failed |= !type;
	pass(r, start);
	return r->failed ? NULL : type;
}

/* The values of the named column, which must be of integers; *width is their size. */
static struct str find_column(struct reader *r, const char *column, uint64_t ncolumns, size_t rows,
			      const bool *none, size_t *width)
{
	for (uint64_t i = 0; i < ncolumns; i++) {
		struct str name;
		const struct type *type = take_head(r, &name);

		if (!type)
			break;
		if (str_is(name, column) && type_base(type)->size) {
			*width = type_base(type)->size;
			take(r, type_is_nullable(type) ? rows : 0, 1);
			return take(r, rows, *width);
		}
		copy_values(r, type, rows, none);
	}
	return (struct str){ 0 };
}

int64_t slice_rows(struct str native, const char *column, const struct placement *placement,
		   size_t slice, struct buf *out, struct error *err)
{
	struct reader r = { native };
	uint64_t ncolumns = take_varint(&r), rows = take_varint(&r), kept = 0;
	bool *keep = rows <= native.len ? ARENA_ARRAY(&r.arena, bool, rows + 1) : NULL;
	struct str body = r.rest, ids = { 0 }, name;
	size_t width = 1;
	char bytes[VARINT_MAX];

	if (keep)
		ids = find_column(&r, column, ncolumns, rows, keep, &width);
	r.failed |= !keep || (rows && !ids.len);

	/* The first byte of a little-endian number is its remainder by SLICE_PARTITIONS. */
	for (size_t i = 0; keep && i < ids.len / width; i++)
		kept += keep[i] = placement->slice_of[(uint8_t)ids.p[i * width]] == slice;

	buf_reset(out);
	buf_add(out, bytes, varint_encode(bytes, ncolumns));
	buf_add(out, bytes, varint_encode(bytes, kept));
	r.rest = body;
	r.out = out;
	for (uint64_t i = 0; keep && i < ncolumns && !r.failed; i++) {
		const struct type *type = take_head(&r, &name);

		if (type)
			copy_values(&r, type, rows, keep);
	}
	out->failed |= r.arena.failed;
	arena_release(&r.arena);
	if (r.failed && !out->failed)
		return error_set(err, ST_USAGE, "cannot slice rows that give no \"%s\"", column);
	return buf_check(out, err) < 0 ? -1 : (int64_t)kept;
}
