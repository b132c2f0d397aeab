// SPDX-License-Identifier: MIT
#include "sources/values/items.h"

#include <inttypes.h>

#include "base/text.h"
#include "python/live/names.h"
#include "python/live/objects.h"

#define BILLION 1000000000

const struct value_item *items__next(struct reader *items)
{
	const struct value_item *item = reader__bytes(items, sizeof(*item));

	return item && (!item->size || reader__bytes(items, roundup(item->size, 8))) ? item : NULL;
}

/* Divides by a billion until nothing is left. */
static void put_big_int(struct strbuf *out, const struct value_item *item)
{
	u32 digits[MAX_INT_DIGITS] = {}, groups[MAX_INT_DIGITS + 1];
	size_t len = MIN(item->size, sizeof(digits)) / sizeof(u32), count = 0;

	memcpy(digits, item->bytes, len * sizeof(u32));
	do {
		u64 rest = 0;

		for (size_t i = len; i--; rest %= BILLION) {
			rest = rest << INT_DIGIT_BITS | digits[i];
			digits[i] = rest / BILLION;
		}
		groups[count++] = rest;
		while (len && !digits[len - 1])
			len--;
	} while (len && count < ARRAY_SIZE(groups));
	strbuf__printf(out, "%s%u", item->number < 0 ? "-" : "", groups[--count]);
	while (count)
		strbuf__printf(out, "%09u", groups[--count]);
}

static enum value_kind put_real(struct strbuf *out, s64 bits)
{
	double real;

	memcpy(&real, &bits, sizeof(real));
	text__put_float(out, real);
	return VALUE_FLOAT;
}

/* Reading the name also brings its page in, so the kernel will find it from now on. */
static enum value_kind put_unnamed(struct strbuf *out, const struct value_item *item,
				   const struct known_image *image)
{
	scoped(strbuf__free) struct strbuf name = {};
	struct reader bytes = reader__of(item->bytes, item->size);

	if (image && image->python.interpreter) {
		scoped(remote__close) struct remote remote = remote__open(&image->python);

		c_name__put(&remote, reader__u64(&bytes), &name);
	}
	if (!strcmp(strbuf__str(&name), "float"))
		return put_real(out, item->number);
	if (!strcmp(strbuf__str(&name), "NoneType")) {
		strbuf__puts(out, "None");
		return VALUE_NONE;
	}
	strbuf__puts(out, name.data ?: "unreadable");
	return name.len ? VALUE_OBJECT : VALUE_UNREADABLE;
}

/* The path up to and with a step, or with `alone` only that step. */
static void put_steps(struct strbuf *out, const struct value_path *path, size_t step, bool alone)
{
	size_t from = alone && step ? path->ends[step - 1] : path->start;

	from += alone && path->name[from] == '.';
	strbuf__put(out, path->name + from, path->ends[MIN(step, path->plan.len - 1)] - from);
}

/* A class's shared keys may have the one that an instance lacks. */
static void put_readable(struct strbuf *out, const struct value_item *item, const char *wanted)
{
	const char *end = (const char *)item->bytes + item->size, *joint = "; readable: ";

	for (const char *name = memchr(item->bytes, '\0', item->size); name++;
	     name = memchr(name, '\0', end - name)) {
		size_t len = strnlen(name, end - name);
		bool is_wanted = len == strlen(wanted) && !memcmp(name, wanted, len);

		if (is_wanted && item->kind != ITEM_COMPUTED)
			continue;
		strbuf__printf(out, "%s%s", joint, is_wanted ? "__dict__[\"" : "");
		text__put_bytes(out, name, len);
		strbuf__puts(out, is_wanted ? "\"]" : "");
		joint = ", ";
	}
}

/* "order.tenant, a Tenant, has no attribute nmae; readable: id, name" */
static void put_dead_end(struct strbuf *out, const struct value_item *item,
			 const struct value_path *path)
{
	static const char *const phrases[] = {
		[ITEM_NO_ATTRIBUTE] = "has no attribute",
		[ITEM_COMPUTED] = "would have to run code for",
		[ITEM_NO_KEY] = "has no key",
		[ITEM_NO_INDEX] = "has no item",
		[ITEM_NO_ITEMS] = "stores no item",
		[ITEM_NO_LENGTH] = "stores no length",
		[ITEM_TOO_LARGE] = "is too large to search for",
	};
	scoped(strbuf__free) struct strbuf type = {}, step = {};

	text__put_bytes(&type, item->bytes, strnlen((const char *)item->bytes, item->size));
	put_steps(out, path, item->step - 1, false);
	if (!strcmp(strbuf__str(&type), "NoneType"))
		return strbuf__puts(out, " is None");
	strbuf__printf(out, " (%s) %s", type.data ?: "?", phrases[item->kind]);
	if (item->step >= path->plan.len)
		return;
	put_steps(&step, path, item->step, true);
	strbuf__printf(out, " %s", strbuf__str(&step));
	put_readable(out, item, strbuf__str(&step));
}

static void put_failure(struct strbuf *out, const struct value_item *item,
			const struct value_path *path)
{
	if (item->kind == ITEM_UNBOUND) {
		strbuf__puts(out, "unbound");
	} else if (item->kind == ITEM_NO_RESULT) {
		strbuf__puts(out, "this build does not show where the result is");
	} else if (!path || item->kind >= ITEM_UNREADABLE) {
		strbuf__puts(out, "unreadable");
	} else if (item->kind == ITEM_NO_LOCAL) {
		strbuf__puts(out, "the function has no argument ");
		put_steps(out, path, 0, true);
	} else {
		put_dead_end(out, item, path);
	}
}

static struct call_value put_text(struct strbuf *out, const struct value_item *item, bool is_utf8)
{
	u8 width = item->width ?: 1;
	bool is_bytes = !item->width && !is_utf8;

	names__put_string(out, item->bytes, item->size, is_utf8 ? KIND_BYTES : width);
	return (struct call_value){ .kind = is_bytes ? VALUE_BYTES : VALUE_STR,
				    .length =
					    item->number > item->size / width ? item->number : 0 };
}

struct call_value item__decode(const struct value_item *item, const struct value_path *path,
			       const struct known_image *image, struct strbuf *text)
{
	const struct interpreter *interpreter = image ? image->python.interpreter : NULL;
	enum value_kind kind = VALUE_OBJECT;

	switch (item->kind) {
	case ITEM_NONE:
	case ITEM_BOOL:
		kind = item->kind == ITEM_NONE ? VALUE_NONE : VALUE_BOOL;
		strbuf__puts(text, kind == VALUE_NONE ? "None" : item->number ? "True" : "False");
		break;
	case ITEM_INT:
		kind = VALUE_INT;
		strbuf__printf(text, "%" PRId64, (s64)item->number);
		break;
	case ITEM_BIG_INT:
		kind = VALUE_INT;
		put_big_int(text, item);
		break;
	case ITEM_FLOAT:
		kind = put_real(text, item->number);
		break;
	case ITEM_TEXT:
		return put_text(text, item,
				(path && path->plan.wrap == WRAP_TYPE) ||
					(interpreter && interpreter->plan->version.major == 2));
	case ITEM_OBJECT:
	case ITEM_CLASS:
		strbuf__puts(text, item->kind == ITEM_CLASS ? "class " : "");
		text__put_bytes(text, item->bytes, item->size);
		break;
	case ITEM_UNNAMED:
		kind = put_unnamed(text, item, image);
		break;
	default:
		kind = VALUE_UNREADABLE;
		put_failure(text, item, path);
	}
	return (struct call_value){ .kind = kind };
}
