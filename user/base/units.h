/* SPDX-License-Identifier: MIT */
/* Times and sizes as users type and read them. */
#pragma once

#include "base/base.h"

/* "250us", "1.5ms", "0.2 S", "5min", "1h30m"; a bare number is seconds. */
int units__parse_time(const char *text, u64 *ns);

/* "4096", "64k", "1.5M", "2 GiB": powers of 1024, in either case. */
int units__parse_size(const char *text, u64 *bytes);

/* "5", "2.5%". */
int units__parse_percent(const char *text, double *percent);

bool units__is_time_unit(const char *word);
bool units__is_size_unit(const char *word);

/* Returned by value, so that `units__time(ns).text` can be an argument. */
struct quantity {
	char text[31];
	u8 len;
};

printf_like(1, 2) struct quantity units__format(const char *format, ...);

/* "12.407 us", "5.081 ms", "2.000  s": the unit takes two columns, so that points line up. */
struct quantity units__time(u64 ns);

/* For sentences: "250 ns", "12.4 us", "2 s". */
struct quantity units__short_time(u64 ns);

/* "512 B", "1.5 MiB". */
struct quantity units__size(u64 bytes);

/* "1,234,567". */
struct quantity units__count(u64 count);

/* "1234567", faster than printf(). */
struct quantity units__decimal(u64 number);

static inline const char *units__plural(u64 count)
{
	return count == 1 ? "" : "s";
}
