/* SPDX-License-Identifier: MIT */
/*
 * The container of a recording: a file header, then chunks. A chunk is a checksummed header and one
 * checksummed zstd frame. The headers carry times and sizes, so they are the time index too, and a
 * file that was cut short still has one. docs/format.md has the details.
 */
#pragma once

#include <zstd.h>

#include "base/strbuf.h"

#define FORMAT_VERSION 1
#define CHUNK_MAX_SIZE (16U << 20) /* of a payload, before compression */

/* The fastest ordinary one: the time is the targets', and the size is mostly clock noise. */
#define CHUNK_COMPRESSION_LEVEL 1

/* What reading can meet, besides an I/O error. */
#define E_FOREIGN   ENOEXEC
#define E_NEWER	    EPROTONOSUPPORT
#define E_DAMAGED   EBADMSG
#define E_CUT_SHORT ENODATA

enum chunk_kind {
	CHUNK_NAMES,
	CHUNK_EVENTS,
	CHUNK_DIGEST, /* can stand in for the chunk of events that follows it */
};

/* As it lies in the file. */
struct chunk_header {
	u32 kind;
	u32 sequence; /* counts from 0, so that a missing chunk is noticed */
	u64 first_ts, last_ts;
	u32 events;
	u32 size, stored_size;
	u32 checksum;
};

struct chunk {
	struct chunk_header header;
	struct strbuf payload;
};

/* Set `fd`; the rest starts zeroed. */
struct chunk_writer {
	int fd;
	u32 sequence;
	ZSTD_CCtx *zstd;
	struct strbuf stored;
};

/* Writes the file header first if it is due. Takes kind, times and events from the chunk's header.
 */
int chunk_writer__put(struct chunk_writer *writer, const struct chunk *chunk);
void chunk_writer__free(struct chunk_writer *writer);

/* Set `file`; the rest starts zeroed. */
struct chunk_reader {
	FILE *file;
	u64 offset;
	u32 sequence;
	ZSTD_DCtx *zstd;
	struct strbuf stored;
};

/* Whether the file begins as a recording of any version does. */
bool chunk__has_magic(int fd);

int chunk_reader__begin(struct chunk_reader *reader);

/* After each header, either load its payload or skip it. */
int chunk_reader__next(struct chunk_reader *reader, struct chunk_header *header);
int chunk_reader__load(struct chunk_reader *reader, struct chunk *chunk);
int chunk_reader__skip(struct chunk_reader *reader, const struct chunk_header *header);
void chunk_reader__free(struct chunk_reader *reader);
