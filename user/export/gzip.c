// SPDX-License-Identifier: MIT
#include "export/gzip.h"

#define ZLIB_CONST
#include <zlib.h>

#include "base/alloc.h"

#define WINDOW_BITS  (MAX_WBITS + 16) /* with gzip's header */
#define MEMORY_LEVEL 8
#define PIECE_SIZE   (16 << 10)

struct gzip {
	z_stream stream;
};

static void *allocate(void *opaque, uInt count, uInt size)
{
	return xreallocarray(NULL, count, size);
}

struct gzip *gzip__new(void)
{
	struct gzip *gzip = xnew(struct gzip);

	/* It can only fail for lack of memory. */
	gzip->stream.zalloc = allocate;
	deflateInit2(&gzip->stream, Z_DEFAULT_COMPRESSION, Z_DEFLATED, WINDOW_BITS, MEMORY_LEVEL,
		     Z_DEFAULT_STRATEGY);
	return gzip;
}

void gzip__free(struct gzip *gzip)
{
	deflateEnd(&gzip->stream);
	free(gzip);
}

static void pass(z_stream *stream, struct strbuf *plain, struct strbuf *out, int flush)
{
	stream->next_in = (const Bytef *)plain->data;
	stream->avail_in = plain->len;
	do {
		stream->next_out = (Bytef *)strbuf__reserve(out, PIECE_SIZE);
		stream->avail_out = PIECE_SIZE;
		deflate(stream, flush);
		strbuf__truncate(out, out->len + PIECE_SIZE - stream->avail_out);
	} while (!stream->avail_out);
	strbuf__truncate(plain, 0);
}

void gzip__add(struct gzip *gzip, struct strbuf *plain, struct strbuf *out)
{
	pass(&gzip->stream, plain, out, Z_NO_FLUSH);
}

void gzip__finish(struct gzip *gzip, struct strbuf *plain, struct strbuf *out)
{
	pass(&gzip->stream, plain, out, Z_FINISH);
	deflateReset(&gzip->stream);
}
