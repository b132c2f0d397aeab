// SPDX-License-Identifier: MIT
#include "base/units.h"

#include <ctype.h>
#include <stdarg.h>

#include "base/clock.h"
#include "base/error.h"
#include "base/text.h"

struct unit {
	const char *name;
	u64 scale;
	const char *aliases[6];
};

static const struct unit time_units[] = {
	{ "ns", 1, { "nsec", "nanosecond", "nanoseconds" } },
	/* The micro sign, and the Greek letter that looks like it. */
	{ "us", NS_PER_US, { "\u00b5s", "\u03bcs", "usec", "microsecond", "microseconds" } },
	{ "ms", NS_PER_MS, { "msec", "millisecond", "milliseconds" } },
	{ "s", NS_PER_SEC, { "sec", "secs", "second", "seconds" } },
	{ "m", 60 * NS_PER_SEC, { "min", "mins", "minute", "minutes" } },
	{ "h", 3600 * NS_PER_SEC, { "hr", "hrs", "hour", "hours" } },
	{ "d", 86400 * NS_PER_SEC, { "day", "days" } },
	{},
};

static const struct unit size_units[] = {
	{ "b", 1, { "byte", "bytes" } },
	{ "k", 1ULL << 10, { "kb", "ki", "kib" } },
	{ "m", 1ULL << 20, { "mb", "mi", "mib" } },
	{ "g", 1ULL << 30, { "gb", "gi", "gib" } },
	{ "t", 1ULL << 40, { "tb", "ti", "tib" } },
	{},
};

static bool spells(const char *text, size_t len, const char *name)
{
	return strlen(name) == len && !strncasecmp(text, name, len);
}

/* The scale of the unit that is spelt so, or 0. */
static u64 scale_of(const struct unit *units, const char *text, size_t len)
{
	for (const struct unit *unit = units; unit->name; unit++) {
		if (spells(text, len, unit->name))
			return unit->scale;
		for (const char *const *alias = unit->aliases; *alias; alias++)
			if (spells(text, len, *alias))
				return unit->scale;
	}
	return 0;
}

int units__parse_percent(const char *text, double *percent)
{
	const char *number = text__skip_blanks(text);
	size_t digits = strspn(number, "0123456789.");
	char *end;

	*percent = strtod(number, &end);
	if (!digits || end != number + digits ||
	    (*text__skip_blanks(end) && !text__is_word(end, "%")))
		return fail(-EINVAL, "'%s' is not a percentage, like 5 or 2.5%%", text);
	return 0;
}

bool units__is_time_unit(const char *word)
{
	return scale_of(time_units, word, strlen(word));
}

bool units__is_size_unit(const char *word)
{
	return scale_of(size_units, word, strlen(word));
}

/* A decimal number in billionths, since strtod() would round, and take "nan" and "-1". */
static const char *parse_number(const char *text, unsigned __int128 *billionths)
{
	u64 place = NS_PER_SEC;
	bool digits = false;

	*billionths = 0;
	for (; isdigit((u8)*text); text++, digits = true)
		if (*billionths / NS_PER_SEC <= UINT64_MAX)
			*billionths = *billionths * 10 + (unsigned __int128)(*text - '0') * place;
	if (*text == '.') {
		for (text++; isdigit((u8)*text); text++, digits = true) {
			place /= 10;
			*billionths += (unsigned __int128)(*text - '0') * place;
		}
	}
	return digits ? text : NULL;
}

/* Adds the number and unit at `*at` to `sum`, and passes them. `bare` is the scale of no unit. */
static int add_term(const char **at, const struct unit *units, u64 bare, u64 *sum)
{
	unsigned __int128 billionths;
	const char *unit = parse_number(text__skip_blanks(*at), &billionths);
	size_t len;
	u64 scale;

	if (!unit)
		return -EINVAL;
	unit = text__skip_blanks(unit);
	len = strcspn(unit, "0123456789." BLANKS);
	scale = *unit ? scale_of(units, unit, len) : bare;
	if (!scale)
		return -EINVAL;
	if (__builtin_mul_overflow(billionths, scale, &billionths) ||
	    billionths / NS_PER_SEC > INT64_MAX - *sum)
		return -ERANGE;
	*sum += billionths / NS_PER_SEC;
	*at = text__skip_blanks(unit + len);
	return 0;
}

static int explain(int err, const char *text, const char *wanted)
{
	if (err == -ERANGE)
		return fail(err, "'%s' is too large", text);
	return err ? fail(err, "'%s' is not %s", text, wanted) : 0;
}

int units__parse_time(const char *text, u64 *ns)
{
	const char *at = text;
	int err;

	*ns = 0;
	err = add_term(&at, time_units, NS_PER_SEC, ns);
	/* Only the first may be bare: the 30 of 1h30 would not be meant as seconds. */
	while (!err && *at)
		err = add_term(&at, time_units, 0, ns);
	return explain(err, text, "a time such as 250us, 1.5ms, 2s or 1m30s");
}

int units__parse_size(const char *text, u64 *bytes)
{
	const char *at = text;
	int err;

	*bytes = 0;
	err = add_term(&at, size_units, 1, bytes);
	return explain(!err && *at ? -EINVAL : err, text, "a size such as 4096, 64k or 1.5M");
}

struct quantity units__format(const char *format, ...)
{
	struct quantity out;
	va_list args;

	va_start(args, format);
	out.len = vsnprintf(out.text, sizeof(out.text), format, args);
	va_end(args);
	return out;
}

struct quantity units__decimal(u64 number)
{
	struct quantity out = { .len = 1 };

	for (u64 rest = number; rest >= 10; rest /= 10)
		out.len++;
	for (size_t i = out.len; i--; number /= 10)
		out.text[i] = (char)('0' + number % 10);
	return out;
}

static const struct unit *unit_for(u64 ns)
{
	const struct unit *unit = time_units;

	while (unit->scale < NS_PER_SEC && ns >= unit[1].scale)
		unit++;
	return unit;
}

struct quantity units__time(u64 ns)
{
	const struct unit *unit = unit_for(MAX(ns, NS_PER_US));
	u64 thousandths = ns / (unit->scale / 1000);
	struct quantity out = units__decimal(thousandths / 1000);
	char *end = out.text + out.len;

	*end++ = '.';
	*end++ = (char)('0' + thousandths / 100 % 10);
	*end++ = (char)('0' + thousandths / 10 % 10);
	*end++ = (char)('0' + thousandths % 10);
	*end++ = ' ';
	*end++ = (char)(unit->name[1] ? unit->name[0] : ' ');
	*end++ = 's';
	out.len = end - out.text;
	return out;
}

struct quantity units__short_time(u64 ns)
{
	const struct unit *unit = unit_for(ns);
	double value = (double)ns / (double)unit->scale;

	return units__format(value < 100 ? "%.3g %s" : "%.0f %s", value, unit->name);
}

struct quantity units__size(u64 bytes)
{
	static const char *const names[] = { "B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB" };
	int power = bytes ? (63 - __builtin_clzll(bytes)) / 10 : 0;

	return units__format("%.*f %s", power ? 1 : 0, (double)bytes / (double)(1ULL << 10 * power),
			     names[power]);
}

struct quantity units__count(u64 count)
{
	struct quantity digits = units__decimal(count), out = {};

	for (size_t i = 0; i < digits.len; i++) {
		if (i && (digits.len - i) % 3 == 0)
			out.text[out.len++] = ',';
		out.text[out.len++] = digits.text[i];
	}
	return out;
}
