// SPDX-License-Identifier: MIT
#include "store/block.h"

#include "base/alloc.h"
#include "base/error.h"

struct block *block__new(ZSTD_CCtx *zstd, struct chunk *events, const struct strbuf *names)
{
	scoped(strbuf__free) struct strbuf stored = {};
	struct strbuf *all = &events->payload;
	struct block *block;
	size_t size;

	events->header.size = all->len;
	strbuf__put(all, strbuf__str(names), names->len);
	size = ZSTD_compressBound(all->len);
	size = ZSTD_compressCCtx(zstd, strbuf__reserve(&stored, size), size, all->data, all->len,
				 CHUNK_COMPRESSION_LEVEL);
	/* Only a lack of memory can do that. Unpacking will tell. */
	if (ZSTD_isError(size))
		size = 0;
	block = xcalloc(1, sizeof(*block) + size);
	block->users = 1;
	block->header = events->header;
	block->header.stored_size = size;
	block->names_size = names->len;
	memcpy(block->stored, stored.data, size);
	return block;
}

int block__unpack(const struct block *block, struct strbuf *room, struct chunk *names,
		  struct chunk *events)
{
	size_t events_size = block->header.size, size = events_size + block->names_size;
	char *data = strbuf__reserve(room, size);

	if (ZSTD_decompress(data, size, block->stored, block->header.stored_size) != size)
		return fail(-ENOMEM, "out of memory");
	*events = (struct chunk){ block->header, { data, .len = events_size } };
	*names = (struct chunk){ .payload = { data + events_size, .len = block->names_size } };
	return 0;
}
