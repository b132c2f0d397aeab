// SPDX-License-Identifier: MIT
#include "export/protobuf.h"

enum wire_type {
	WIRE_VARINT = 0,
	WIRE_FIXED64 = 1,
	WIRE_SIZED = 2,
	WIRE_FIXED32 = 5,
};

static void put_tag(struct strbuf *out, u32 field, enum wire_type type)
{
	strbuf__put_varint(out, field << 3 | type);
}

void protobuf__uint(struct strbuf *out, u32 field, u64 value)
{
	put_tag(out, field, WIRE_VARINT);
	strbuf__put_varint(out, value);
}

void protobuf__fixed64(struct strbuf *out, u32 field, u64 value)
{
	put_tag(out, field, WIRE_FIXED64);
	strbuf__put(out, &value, sizeof(value));
}

void protobuf__bytes(struct strbuf *out, u32 field, const void *data, size_t size)
{
	put_tag(out, field, WIRE_SIZED);
	strbuf__put_varint(out, size);
	strbuf__put(out, data, size);
}

void protobuf__string(struct strbuf *out, u32 field, const char *text)
{
	protobuf__bytes(out, field, text, strlen(text));
}

/* One byte is left for the size: it is enough for most messages, and the others are moved. */
size_t protobuf__open(struct strbuf *out, u32 field)
{
	put_tag(out, field, WIRE_SIZED);
	strbuf__putc(out, 0);
	return out->len;
}

void protobuf__close(struct strbuf *out, size_t start)
{
	size_t size = out->len - start, extra = 0;
	u8 *prefix;

	for (size_t rest = size >> 7; rest; rest >>= 7)
		extra++;
	if (extra) {
		strbuf__pad(out, 0, extra);
		memmove(out->data + start + extra, out->data + start, size);
	}
	for (prefix = (u8 *)out->data + start - 1; size >= 0x80; size >>= 7)
		*prefix++ = size | 0x80;
	*prefix = size;
}

bool protobuf__find(struct reader *message, u32 field, u64 *number, struct reader *bytes)
{
	while (reader__left(message)) {
		u64 tag = reader__varint(message), type = tag & 7;

		*number = type == WIRE_FIXED64	 ? reader__u64(message)
			  : type == WIRE_FIXED32 ? reader__u32(message)
						 : reader__varint(message);
		*bytes = reader__slice(message, type == WIRE_SIZED ? *number : 0);
		if (tag >> 3 == field)
			return !message->failed;
	}
	return false;
}
