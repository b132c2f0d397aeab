// SPDX-License-Identifier: MIT
#include "export/spool.h"

#include "base/error.h"

#define PIECE_SIZE ((size_t)64 << 10)

int spool__flush(struct spool *spool)
{
	struct strbuf *buf = &spool->buf;

	if (!spool->err &&
	    (fwrite(strbuf__str(buf), 1, buf->len, spool->file) < buf->len || fflush(spool->file)))
		spool->err = fail_errno("cannot write the export");
	strbuf__truncate(buf, 0);
	return spool->err;
}

int spool__drain(struct spool *spool)
{
	return spool->buf.len < PIECE_SIZE ? spool->err : spool__flush(spool);
}

void spool__free(struct spool *spool)
{
	strbuf__free(&spool->buf);
}
