/* SPDX-License-Identifier: MIT */
/* Turns the items of a values_record into text. */
#pragma once

#include "base/reader.h"
#include "decode/images.h"
#include "model/values/path.h"
#include "model/values/value.h"
#include "records/values.h"

static inline struct reader items__of(const struct values_record *record, size_t size)
{
	return reader__of(record + 1, size - sizeof(*record));
}

/* NULL after the last. */
const struct value_item *items__next(struct reader *items);

/*
 * Appends the text of the value, and returns all else of it but its name. `path` is the item's, or
 * NULL; so may `image` be.
 */
struct call_value item__decode(const struct value_item *item, const struct value_path *path,
			       const struct known_image *image, struct strbuf *text);
