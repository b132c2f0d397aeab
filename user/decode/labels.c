// SPDX-License-Identifier: MIT
#include "decode/labels.h"

#include <arpa/inet.h>
#include <inttypes.h>
#include <sys/un.h>

#include "base/text.h"
#include "python/live/names.h"
#include "records/label.h"

static void put_dentry(struct strbuf *out, const char *parts, size_t size)
{
	if (!size)
		strbuf__putc(out, '/');
	while (size) {
		const char *previous = memrchr(parts, '\0', size - 1);
		size_t start = previous ? previous - parts + 1 : 0;

		strbuf__putc(out, '/');
		text__put_bytes(out, parts + start, size - 1 - start);
		size = start;
	}
}

static void put_unix(struct strbuf *out, const char *path, size_t size)
{
	strbuf__puts(out, "unix:");
	if (size && !*path) {
		strbuf__putc(out, '@');
		path++;
		size--;
	}
	text__put_bytes(out, path, strnlen(path, size));
}

static void put_address(struct strbuf *out, const void *bytes, size_t size)
{
	const size_t unix_head = offsetof(struct sockaddr_un, sun_path);
	char host[INET6_ADDRSTRLEN];
	union {
		sa_family_t family;
		struct sockaddr_in v4;
		struct sockaddr_in6 v6;
		struct sockaddr_un local;
	} address = {};

	size = MIN(size, sizeof(address));
	memcpy(&address, bytes, size);
	if (address.family == AF_INET)
		strbuf__printf(out, "%s:%u",
			       inet_ntop(AF_INET, &address.v4.sin_addr, host, sizeof(host)),
			       ntohs(address.v4.sin_port));
	else if (address.family == AF_INET6)
		strbuf__printf(out, "[%s]:%u",
			       inet_ntop(AF_INET6, &address.v6.sin6_addr, host, sizeof(host)),
			       ntohs(address.v6.sin6_port));
	else if (address.family == AF_UNIX && size >= unix_head)
		put_unix(out, address.local.sun_path, size - unix_head);
	else
		strbuf__printf(out, "socket:[family %u]", address.family);
}

/* Descriptors are spelt as in /proc/PID/fd. */
static void put_label(struct strbuf *out, enum label_form form, const char *bytes, size_t size)
{
	struct reader reader = reader__of(bytes, size);

	switch (form) {
	case LABEL_BYTES:
		text__put_bytes(out, bytes, size);
		break;
	case LABEL_DENTRY:
	case LABEL_DELETED:
	case LABEL_CUT:
		strbuf__puts(out, form == LABEL_CUT ? "..." : "");
		put_dentry(out, bytes, size);
		strbuf__puts(out, form == LABEL_DELETED ? " (deleted)" : "");
		break;
	case LABEL_ANONYMOUS:
		strbuf__puts(out, "anon_inode:");
		text__put_bytes(out, bytes, strnlen(bytes, size));
		break;
	case LABEL_PIPE:
	case LABEL_SOCKET:
		strbuf__printf(out, "%s:[%" PRIu64 "]", form == LABEL_PIPE ? "pipe" : "socket",
			       reader__u64(&reader));
		break;
	case LABEL_ADDRESS:
		put_address(out, bytes, size);
		break;
	default:
		names__put_string(out, bytes, size, 1 << (form - LABEL_LATIN1));
	}
}

void labels__decode(struct stream *stream, const struct record *record)
{
	const struct label_record *label = (const void *)record;
	struct hashmap_entry *entry = hashmap__slot(&stream->labels, record->who.tid);
	struct strbuf text = {};

	put_label(&text, record->detail, (const char *)label->bytes, label->size);
	free(entry->pointer);
	entry->pointer = strbuf__detach(&text);
}
