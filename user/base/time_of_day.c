// SPDX-License-Identifier: MIT
#include "base/time_of_day.h"

#include <ctype.h>

#include "base/error.h"
#include "base/text.h"

#define DIGITS	      "0123456789"
#define NS_PER_MINUTE (60 * NS_PER_SEC)
#define NS_PER_HOUR   (60 * NS_PER_MINUTE)
#define TM_EPOCH      1900
#define LAST_YEAR     2261 /* that nanoseconds can count to */

/* ISO 8601 and Python's logging; nginx and Go; access logs and Django; syslog and the journal. */
static const char *const date_formats[] = {
	"%Y-%m-%d", "%Y/%m/%d", "%d/%b/%Y", "%b %d", "%a %Y-%m-%d", "%a %b %d",
};

static const char *skip_opening(const char *text)
{
	return text + strspn(text, "[@" BLANKS);
}

/* Seconds or milliseconds since 1970; no length of time is typed with so many digits. */
static bool is_unix_time(const char *text)
{
	size_t len = strspn(text, DIGITS);

	return (len == 10 || len == 13) && !text[strspn(text, DIGITS ".]" BLANKS)];
}

bool time_of_day__is_meant(const char *text)
{
	text = skip_opening(text);
	return strchr(text, ':') || is_unix_time(text) || strcasestr(text, "am") ||
	       strcasestr(text, "pm");
}

static bool take_word(const char **at, const char *word)
{
	size_t len = strlen(word);

	if (!len || strncasecmp(*at, word, len) != 0 || isalpha((u8)(*at)[len]))
		return false;
	*at = text__skip_blanks(*at + len);
	return true;
}

bool time_of_day__goes_on(const char *word)
{
	size_t len = strspn(word, DIGITS);

	return (len && word[len] == ':') || (word[0] == '+' && isdigit((u8)word[1])) ||
	       take_word(&word, "am") || take_word(&word, "pm") || take_word(&word, "UTC");
}

/* -1 unless there are between `least` and two digits, for a number below `limit`. */
static int take_number(const char **at, size_t least, int limit)
{
	size_t len = MIN(strspn(*at, DIGITS), 2);
	int number = 0;

	for (size_t i = 0; i < len; i++)
		number = 10 * number + *(*at)++ - '0';
	return len >= least && number < limit ? number : -1;
}

static void take_fraction(const char **at, struct time_of_day *time)
{
	if ((**at != '.' && **at != ',') || !isdigit((u8)(*at)[1]))
		return;
	for (++*at; isdigit((u8)(*at)[0]); ++*at) {
		if (time->precision_ns == 1)
			continue;
		time->precision_ns /= 10;
		time->ns += time->precision_ns * (**at - '0');
	}
}

static void set_date(struct time_of_day *time, const struct tm *date)
{
	time->year = date->tm_year + TM_EPOCH;
	time->month = date->tm_mon + 1;
	time->day = date->tm_mday;
}

static bool take_unix_time(const char **at, struct time_of_day *time)
{
	u64 scale = strspn(*at, DIGITS) == 10 ? NS_PER_SEC : NS_PER_MS;
	u64 ns = strtoull(*at, (char **)at, 10) * scale;
	time_t seconds = (time_t)(ns / NS_PER_SEC);
	struct tm date;

	*time = (struct time_of_day){ ns % NS_PER_DAY, scale, .has_zone = true };
	set_date(time, gmtime_r(&seconds, &date));
	take_fraction(at, time);
	return true;
}

/* Passes over a date if there is one. False if no calendar has it. */
static bool take_date(const char **at, struct time_of_day *time)
{
	for (size_t i = 0; i < ARRAY_SIZE(date_formats); i++) {
		struct tm date = { .tm_year = -TM_EPOCH };
		const char *end = strptime(*at, date_formats[i], &date);

		if (!end)
			continue;
		set_date(time, &date);
		*at = end + strspn(end, "Tt:_" BLANKS);
		timegm(&date);
		return date.tm_mday == time->day && (!time->year || time->year >= 1970);
	}
	return true;
}

static bool take_clock(const char **at, struct time_of_day *time)
{
	int hour = take_number(at, 1, 24), minute = 0, second = 0;
	bool has_minute = **at == ':', pm;

	time->precision_ns = NS_PER_MINUTE;
	if (has_minute) {
		++*at;
		minute = take_number(at, 2, 60);
	}
	if (**at == ':') {
		++*at;
		second = take_number(at, 2, 61);
		time->precision_ns = NS_PER_SEC;
		take_fraction(at, time);
	}
	*at = text__skip_blanks(*at);
	pm = take_word(at, "pm");
	time->has_am_pm = pm || take_word(at, "am");
	if (hour < 0 || minute < 0 || second < 0 || (time->has_am_pm ? hour > 12 : !has_minute))
		return false;
	if (time->has_am_pm)
		hour = hour % 12 + 12 * pm;
	time->ns += hour * NS_PER_HOUR + minute * NS_PER_MINUTE + second * NS_PER_SEC;
	return true;
}

static bool take_zone(const char **at, struct time_of_day *time)
{
	int sign, hours, minutes = 0;

	tzset();
	time->has_zone = take_word(at, "Z") || take_word(at, "UTC") || take_word(at, "GMT");
	if (!time->has_zone && (take_word(at, tzname[0]) || take_word(at, tzname[1])))
		return true;
	if (**at != '+' && **at != '-')
		return true;
	sign = *(*at)++ == '-' ? -1 : 1;
	hours = take_number(at, 1, 15);
	*at += **at == ':';
	if (isdigit((u8)(*at)[0]))
		minutes = take_number(at, 2, 60);
	time->utc_offset = sign * (hours * 60 + minutes) * 60;
	time->has_zone = true;
	/* 09:41-09:45 is meant as a stretch. */
	return hours >= 0 && minutes % 15 == 0 && (sign > 0 || time->precision_ns <= NS_PER_SEC);
}

int time_of_day__parse(const char *text, struct time_of_day *time)
{
	const char *at = skip_opening(text);
	bool good;

	*time = (struct time_of_day){};
	good = is_unix_time(at)
		       ? take_unix_time(&at, time)
		       : take_date(&at, time) && take_clock(&at, time) && take_zone(&at, time);
	if (good && time->year <= LAST_YEAR && !at[strspn(at, "]" BLANKS)])
		return 0;
	return fail(-EINVAL,
		    "'%s' is not a time of day such as 14:07, 14:07:31.208 or "
		    "'2026-03-02 14:07:31 +0100'",
		    text);
}

static u64 on_date(const struct time_of_day *time, struct tm date)
{
	time_t seconds;

	date.tm_hour = (int)(time->ns / NS_PER_HOUR);
	date.tm_min = (int)(time->ns / NS_PER_MINUTE % 60);
	date.tm_sec = 0;
	date.tm_isdst = -1;
	seconds = time->has_zone ? timegm(&date) - time->utc_offset : mktime(&date);
	return MAX(seconds, 0) * NS_PER_SEC + time->ns % NS_PER_MINUTE;
}

u64 time_of_day__next(const struct time_of_day *time, u64 unix_ns)
{
	time_t seconds = (time_t)(unix_ns / NS_PER_SEC);
	struct tm date = {};

	gmtime_r(&seconds, &date);
	if (time->month) {
		/* A date without a year is the nearest such. */
		int months_ahead = time->month - 1 - date.tm_mon;

		date.tm_year = time->year ? time->year - TM_EPOCH : date.tm_year - months_ahead / 7;
		date.tm_mon = time->month - 1;
		date.tm_mday = time->day;
		return on_date(time, date);
	}
	/* No zone is more than a day from UTC. */
	for (int last = date.tm_mday-- + 2; date.tm_mday < last; date.tm_mday++)
		if (on_date(time, date) >= unix_ns)
			break;
	return on_date(time, date);
}

static struct quantity format(u64 unix_ns, bool dated, int decimals)
{
	time_t seconds = (time_t)(unix_ns / NS_PER_SEC);
	struct quantity out, fraction = units__decimal(NS_PER_SEC + unix_ns % NS_PER_SEC);
	struct tm local = {};

	localtime_r(&seconds, &local);
	out.len = strftime(out.text, sizeof(out.text), dated ? "%F %T." : "%T.", &local);
	memcpy(out.text + out.len, fraction.text + 1, decimals);
	out.len += decimals;
	out.text[out.len] = '\0';
	return out;
}

struct quantity time_of_day__text(u64 unix_ns, int decimals)
{
	return format(unix_ns, false, decimals);
}

struct quantity time_of_day__dated_text(u64 unix_ns)
{
	return format(unix_ns, true, 3);
}
