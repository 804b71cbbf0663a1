#include "api/compress.h"

#include "base/number.h"

enum { LEVEL = 1 };

void compressors_init(struct compressors *all)
{
	for (size_t i = 0; i < ARRAY_SIZE(all->items); i++)
		pthread_mutex_init(&all->items[i].lock, NULL);
}

void compressors_release(struct compressors *all)
{
	for (size_t i = 0; i < ARRAY_SIZE(all->items); i++) {
		ZSTD_freeCCtx(all->items[i].context);
		pthread_mutex_destroy(&all->items[i].lock);
	}
}

bool accepts_zstd(const char *encodings)
{
	struct str rest = str_from(encodings), item, name;
	double quality;

	while (str_split(&rest, ',', &item)) {
		if (!str_split(&item, ';', &name) || !str_is_nocase(str_trim(name), "zstd"))
			continue;
		item = str_trim(item);
		return item.len < 2 || !parse_double(str_after(item, 2), &quality) || quality > 0;
	}
	return false;
}

static int feed(struct compressor *c, struct str bytes, ZSTD_EndDirective mode, struct spool *to,
		struct error *err)
{
	ZSTD_inBuffer in = { bytes.p, bytes.len, 0 };
	size_t left;

	do {
		ZSTD_outBuffer out = { c->out, sizeof(c->out), 0 };

		left = ZSTD_compressStream2(c->context, &out, &in, mode);
		if (ZSTD_isError(left))
			return error_set(err, ST_SERVICE, "cannot compress a reply: %s",
					 ZSTD_getErrorName(left));
		if (spool_write(to, (struct str){ c->out, out.pos }, err) < 0)
			return -1;
	} while (in.pos < in.size || (mode == ZSTD_e_end && left));
	return 0;
}

static int write_frame(struct compressor *c, const struct spool *head, struct str tail,
		       struct spool *to, struct error *err)
{
	size_t size = head ? spool_size(head) : 0, count = 0;
	const struct str *pieces = head ? spool_pieces(head, &count) : NULL;

	if (!c->context)
		c->context = ZSTD_createCCtx();
	if (!c->context)
		return error_oom(err);
	ZSTD_CCtx_reset(c->context, ZSTD_reset_session_only);
	ZSTD_CCtx_setParameter(c->context, ZSTD_c_compressionLevel, LEVEL);
	ZSTD_CCtx_setPledgedSrcSize(c->context, size + tail.len);
	for (size_t i = 0; i < count; i++)
		if (feed(c, pieces[i], ZSTD_e_continue, to, err) < 0)
			return -1;
	for (size_t at = 0; !pieces && at < size; at += sizeof(c->in)) {
		size_t len = size - at < sizeof(c->in) ? size - at : sizeof(c->in);

		if (spool_read(head, at, c->in, len) < 0)
			return error_errno(err, "cannot read a temporary file");
		if (feed(c, (struct str){ c->in, len }, ZSTD_e_continue, to, err) < 0)
			return -1;
	}
	return feed(c, tail, ZSTD_e_end, to, err);
}

struct spool *compress_reply(struct compressors *all, const struct spool *head, struct str tail,
			     struct error *err)
{
	struct compressor *c = &all->items[all->next++ % ARRAY_SIZE(all->items)];
	struct spool *frame = spool_new(err);
	int result;

	if (!frame)
		return NULL;
	pthread_mutex_lock(&c->lock);
	result = write_frame(c, head, tail, frame, err);
	pthread_mutex_unlock(&c->lock);
	if (result == 0)
		return frame;
	spool_unref(frame);
	return NULL;
}
