// SPDX-License-Identifier: MIT
#include "base/units.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

#include "base/clock.h"
#include "base/error.h"

struct unit {
	const char *name;
	u64 scale;
};

static const struct unit time_units[] = {
	{ "ns", 1 },	     { "us", NS_PER_US },      { "ms", NS_PER_MS },
	{ "s", NS_PER_SEC }, { "m", 60 * NS_PER_SEC }, { "h", 3600 * NS_PER_SEC },
	{ "", NS_PER_SEC },
};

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

static int scale_number(const char *text, unsigned __int128 billionths, u64 scale, u64 *value)
{
	if (__builtin_mul_overflow(billionths, scale, &billionths) ||
	    billionths / NS_PER_SEC > INT64_MAX)
		return fail(-ERANGE, "'%s' is too large", text);
	*value = billionths / NS_PER_SEC;
	return 0;
}

int units__parse_time(const char *text, u64 *ns)
{
	unsigned __int128 number;
	const char *suffix = parse_number(text, &number);

	for (size_t i = 0; suffix && i < ARRAY_SIZE(time_units); i++)
		if (!strcmp(suffix, time_units[i].name))
			return scale_number(text, number, time_units[i].scale, ns);
	return fail(-EINVAL, "'%s' is not a time such as 250us, 1.5ms, 2s or 5m", text);
}

int units__parse_size(const char *text, u64 *bytes)
{
	static const char prefixes[] = "kmgt";
	unsigned __int128 number;
	const char *suffix = parse_number(text, &number);
	const char *prefix = suffix && *suffix ? strchr(prefixes, tolower((u8)*suffix)) : NULL;

	if (prefix)
		suffix += strcasecmp(suffix + 1, "ib") ? 1 : 2;
	if (!suffix || (*suffix && strcasecmp(suffix, "b") != 0))
		return fail(-EINVAL, "'%s' is not a size such as 4096, 64k or 1.5M", text);
	return scale_number(text, number, prefix ? 1ULL << 10 * (prefix - prefixes + 1) : 1, bytes);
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
	struct quantity out;

	out.len = snprintf(out.text, sizeof(out.text), value < 100 ? "%.3g %s" : "%.0f %s", value,
			   unit->name);
	return out;
}

struct quantity units__size(u64 bytes)
{
	static const char *const names[] = { "B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB" };
	int power = bytes ? (63 - __builtin_clzll(bytes)) / 10 : 0;
	struct quantity out;

	out.len = snprintf(out.text, sizeof(out.text), "%.*f %s", power ? 1 : 0,
			   (double)bytes / (double)(1ULL << 10 * power), names[power]);
	return out;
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
