// SPDX-License-Identifier: MIT
#include "store/chunk.h"

#include "base/error.h"

/* Spoilt by a transfer that strips the eighth bit or converts line ends. */
#define MAGIC "\x89PYBPF\r\n"

struct file_header {
	char magic[sizeof(MAGIC) - 1];
	u32 version;
	u32 checksum;
};

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__,
	       "headers are written as they lie in memory");
_Static_assert(sizeof(struct file_header) == 16 && sizeof(struct chunk_header) == 40, "no padding");

/* FNV-1a. */
static u32 checksum_of(const void *data, size_t size)
{
	u32 hash = 0x811c9dc5;

	for (size_t i = 0; i < size; i++)
		hash = (hash ^ ((const u8 *)data)[i]) * 0x01000193;
	return hash;
}

#define header_checksum(header) checksum_of(header, offsetof(typeof(*(header)), checksum))

static int write_all(int fd, const void *data, size_t size)
{
	for (size_t done = 0; done < size;) {
		ssize_t written = write(fd, (const char *)data + done, size - done);

		if (written < 0 && errno != EINTR)
			return -errno;
		done += MAX(written, 0);
	}
	return 0;
}

static int writer_begin(struct chunk_writer *writer)
{
	struct file_header header = { .version = FORMAT_VERSION };

	writer->zstd = ZSTD_createCCtx();
	if (!writer->zstd)
		return -ENOMEM;
	ZSTD_CCtx_setParameter(writer->zstd, ZSTD_c_compressionLevel, CHUNK_COMPRESSION_LEVEL);
	ZSTD_CCtx_setParameter(writer->zstd, ZSTD_c_checksumFlag, 1);
	memcpy(header.magic, MAGIC, sizeof(header.magic));
	header.checksum = header_checksum(&header);
	return write_all(writer->fd, &header, sizeof(header));
}

int chunk_writer__put(struct chunk_writer *writer, const struct chunk *chunk)
{
	struct chunk_header header = chunk->header;
	size_t size = ZSTD_compressBound(chunk->payload.len);
	char *stored = strbuf__reserve(&writer->stored, sizeof(header) + size);
	int err = writer->zstd ? 0 : writer_begin(writer);

	if (err)
		return err;
	if (chunk->payload.len > CHUNK_MAX_SIZE)
		return -EMSGSIZE;
	size = ZSTD_compress2(writer->zstd, stored + sizeof(header), size, chunk->payload.data,
			      chunk->payload.len);
	if (ZSTD_isError(size))
		return -ENOMEM;
	header.sequence = writer->sequence++;
	header.size = chunk->payload.len;
	header.stored_size = size;
	header.checksum = header_checksum(&header);
	memcpy(stored, &header, sizeof(header));
	return write_all(writer->fd, stored, sizeof(header) + size);
}

void chunk_writer__free(struct chunk_writer *writer)
{
	ZSTD_freeCCtx(writer->zstd);
	strbuf__free(&writer->stored);
}

static int read_all(struct chunk_reader *reader, void *data, size_t size)
{
	size_t got = fread(data, 1, size, reader->file);

	reader->offset += got;
	if (ferror(reader->file))
		return fail(-EIO, "%s", strerror(errno));
	return got == size ? 0 : fail(-E_CUT_SHORT, "it ends too early");
}

bool chunk__has_magic(int fd)
{
	struct file_header header = {};

	return pread(fd, &header, sizeof(header), 0) > 0 &&
	       !memcmp(header.magic, MAGIC, sizeof(header.magic));
}

int chunk_reader__begin(struct chunk_reader *reader)
{
	struct file_header header = {};
	int err = read_all(reader, &header, sizeof(header));

	if (err == -EIO)
		return err;
	if (!reader->offset)
		return fail(-E_FOREIGN, "it is empty");
	if (memcmp(header.magic, MAGIC, MIN(reader->offset, sizeof(header.magic))) != 0)
		return fail(-E_FOREIGN, "it begins with something else");
	if (err)
		return err;
	if (header.checksum != header_checksum(&header) || !header.version)
		return fail(-E_DAMAGED, "the file's header fails its checksum");
	if (header.version > FORMAT_VERSION)
		return fail(-E_NEWER, "it has format %u, and this one reads up to %u",
			    header.version, FORMAT_VERSION);
	reader->zstd = ZSTD_createDCtx();
	return reader->zstd ? 0 : fail(-ENOMEM, "out of memory");
}

int chunk_reader__next(struct chunk_reader *reader, struct chunk_header *header)
{
	int err = read_all(reader, header, sizeof(*header));

	if (err)
		return err;
	if (header->checksum != header_checksum(header))
		return fail(-E_DAMAGED, "a chunk's header fails its checksum");
	if (header->sequence != reader->sequence++)
		return fail(-E_DAMAGED, "a chunk is missing or out of place");
	if (header->size > CHUNK_MAX_SIZE ||
	    header->stored_size > ZSTD_compressBound(CHUNK_MAX_SIZE))
		return fail(-E_DAMAGED, "a chunk is larger than the format allows");
	return 0;
}

static int read_stored(struct chunk_reader *reader, const struct chunk_header *header)
{
	return read_all(reader, strbuf__reserve(&reader->stored, header->stored_size),
			header->stored_size);
}

int chunk_reader__load(struct chunk_reader *reader, struct chunk *chunk)
{
	const struct chunk_header *header = &chunk->header;
	int err = read_stored(reader, header);
	size_t size;

	if (err)
		return err;
	chunk->payload.len = 0;
	size = ZSTD_decompressDCtx(reader->zstd, strbuf__reserve(&chunk->payload, header->size),
				   header->size, reader->stored.data, header->stored_size);
	if (size != header->size)
		return fail(-E_DAMAGED, "a chunk fails its checksum");
	strbuf__truncate(&chunk->payload, size);
	return 0;
}

int chunk_reader__skip(struct chunk_reader *reader, const struct chunk_header *header)
{
	/* A pipe cannot seek. */
	if (fseeko(reader->file, header->stored_size, SEEK_CUR))
		return read_stored(reader, header);
	reader->offset += header->stored_size;
	return 0;
}

void chunk_reader__free(struct chunk_reader *reader)
{
	ZSTD_freeDCtx(reader->zstd);
	strbuf__free(&reader->stored);
}
