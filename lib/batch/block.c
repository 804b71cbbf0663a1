#include "batch/block.h"

#include <stdlib.h>

#include "batch/object.h"
#include "batch/writer.h"

struct block *block_new(const struct column *const *columns, size_t ncolumns, struct error *err)
{
	struct block *block = calloc(1, sizeof(*block));

	if (!block || !(block->vectors = calloc(ncolumns + 1, sizeof(*block->vectors)))) {
		free(block);
		error_oom(err);
		return NULL;
	}
	block->ncolumns = ncolumns;
	for (size_t i = 0; i < ncolumns; i++)
		if (vector_init(&block->vectors[i], block, columns[i], columns[i]->type, err) < 0) {
			block_free(block);
			return NULL;
		}
	return block;
}

void block_free(struct block *block)
{
	if (!block)
		return;
	for (size_t i = 0; i < block->ncolumns; i++)
		vector_release(&block->vectors[i]);
	object_free(block->object);
	free(block->vectors);
	free(block);
}

int block_end_row(struct block *block, struct error *err)
{
	struct vector *v = block->vectors, *end = v + block->ncolumns;
	size_t rows = block->rows;

	for (; v < end; v++) {
		if (v->count == rows + 1)
			continue;
		if (v->count == rows)
			vector_put_default(v);
		else
			vector_refuse(v);
	}
	if (block->failed)
		return error_oom(err);
	if (block->misfit)
		return error_set(err, ST_REJECTED, "a value does not fit column \"%s\", of type %s",
				 block->misfit->column->name, block->misfit->column->type->name);
	block->rows++;
	return 0;
}

void block_rollback(struct block *block, size_t rows)
{
	for (size_t i = 0; i < block->ncolumns; i++)
		vector_truncate(&block->vectors[i], rows);
	if (block->object)
		object_rollback(block->object, rows);
	block->rows = rows;
	block->misfit = NULL;
	block->failed = false;
}

static size_t vector_bytes(const struct vector *v)
{
	size_t bytes = v->data.len + (v->nullable ? v->count : 0);

	if (v->items != v)
		for (const struct vector *child = v->items; child <= v->values; child++)
			bytes += vector_bytes(child);
	return bytes;
}

static size_t object_bytes(const struct object *object)
{
	bool shares =
		object->keys.count > OBJECT_MAX_COLUMNS; /* then values come with their paths */
	size_t bytes = (shares ? OBJECT_MAX_COLUMNS : object->keys.count) * object->block->rows;

	for (size_t i = 0; i < object->keys.count; i++) {
		const struct object_key *key = object->keys.entries[i].value;

		for (int type = 0; type < KEY_TYPES; type++) {
			const struct strand *strand = key->strands[type];

			if (strand)
				bytes += vector_bytes(&strand->values) + strand->text_bytes +
					 shares * key->path.len * strand_count(strand);
		}
	}
	return bytes;
}

size_t block_bytes(const struct block *block)
{
	size_t bytes = block->object ? object_bytes(block->object) : 0;

	for (size_t i = 0; i < block->ncolumns; i++)
		bytes += vector_bytes(&block->vectors[i]);
	return bytes;
}

void native_add_varint(struct buf *out, uint64_t n)
{
	char bytes[VARINT_MAX];

	buf_add(out, bytes, varint_encode(bytes, n));
}

void native_add_string(struct buf *out, struct str s)
{
	native_add_varint(out, s.len);
	buf_add_str(out, s);
}

/* The type as it is sent.  ClickHouse converts it to the column's: to LowCardinality, say. */
static void add_type(struct buf *out, const struct vector *v)
{
	if (v->items == v) {
		buf_printf(out, v->nullable ? "Nullable(%s)" : "%s",
			   v->width ? v->type->name : "String");
		return;
	}
	buf_adds(out, v->kind == TYPE_MAP ? "Map(" : "Array(");
	for (const struct vector *child = v->items; child <= v->values; child++) {
		add_type(out, child);
		buf_adds(out, child < v->values ? ", " : ")");
	}
}

void native_flush(struct native_writer *w, size_t width)
{
	w->add(w->out, buf_str(&w->text), width);
	w->text.len = 0;
}

void native_add_values(struct native_writer *w, const struct vector *v)
{
	if (v->nullable) {
		buf_add_str(&w->text, buf_str(&v->nulls));
		buf_fill(&w->text, 0, v->count - v->nulls.len);
		native_flush(w, 1);
	}
	w->add(w->out, buf_str(&v->data), v->width);
	if (v->items != v)
		for (const struct vector *child = v->items; child <= v->values; child++)
			native_add_values(w, child);
}

int block_write_runs(const struct block *block, block_run_fn *add, struct buf *out,
		     struct error *err)
{
	struct native_writer w = { add, out };
	struct buf type = BUF_INIT;

	native_add_varint(&w.text, block->ncolumns + (block->object != NULL));
	native_add_varint(&w.text, block->rows);
	native_flush(&w, 0);
	for (size_t i = 0; i < block->ncolumns; i++) {
		const struct vector *v = &block->vectors[i];

		type.len = 0;
		add_type(&type, v);
		native_add_string(&w.text, str_from(v->column->name));
		native_add_string(&w.text, buf_str(&type));
		native_flush(&w, 0);
		native_add_values(&w, v);
	}
	if (block->object)
		native_add_object(&w, block->object);
	out->failed |= type.failed || w.text.failed;
	buf_release(&type);
	buf_release(&w.text);
	return buf_check(out, err);
}

static void add_run(struct buf *out, struct str bytes, size_t width)
{
	(void)width;
	buf_add_str(out, bytes);
}

int block_write_native(const struct block *block, struct buf *out, struct error *err)
{
	return block_write_runs(block, add_run, out, err);
}
