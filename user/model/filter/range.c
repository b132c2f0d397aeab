// SPDX-License-Identifier: MIT
#include "model/filter/range.h"

#include "base/alloc.h"
#include "base/error.h"
#include "base/text.h"

#define NEVER (UINT64_MAX / 4)

/* With no date and no end, a time so shortly before the start is not taken for the next day's. */
#define LEAD_NS (3600 * NS_PER_SEC)

/* Any will do, to see whether the ends are in order. */
#define SOME_START_NS (20000 * NS_PER_DAY)

bool time_range__goes_on(const char *word)
{
	cleanup(free) char *first = xstrndup(word, strcspn(word, "~"));

	return word[0] == '~' || units__is_time_unit(first) || time_of_day__goes_on(first);
}

static int not_a_range(const char *text)
{
	return fail(-EINVAL, "'%s' is not FROM~TO, like 1s~2.5s, 1s~, ~2.5s or 14:07:30~14:07:35",
		    text);
}

/* The minute or the second that it names, or else the second around it. */
static int parse_moment(struct time_range *range, const char *text)
{
	if (!time_of_day__is_meant(text))
		return not_a_range(text);
	if (time_of_day__parse(text, &range->from)) {
		error__remedy("a stretch is written FROM~TO");
		return -EINVAL;
	}
	range->to_ns = MAX(range->from.precision_ns, NS_PER_SEC);
	if (range->from.precision_ns < NS_PER_SEC)
		range->from_ns = NS_PER_SEC / 2;
	return 0;
}

static int parse_end(const char *text, u64 *ns, struct time_of_day *time)
{
	if (!*text)
		return 0;
	return time_of_day__is_meant(text) ? time_of_day__parse(text, time)
					   : units__parse_time(text, ns);
}

/* What is said once is meant for both, as in 2:07~2:08 pm and 14:07~14:08 UTC. */
static void share(struct time_of_day *time, const struct time_of_day *other)
{
	if (!time->has_zone && other->has_zone) {
		time->has_zone = true;
		time->utc_offset = other->utc_offset;
	}
	if (!time->has_am_pm && other->has_am_pm && time->ns < NS_PER_DAY / 2 &&
	    llabs((s64)(time->ns - other->ns)) > (s64)(NS_PER_DAY / 4))
		time->ns += NS_PER_DAY / 2;
}

static struct time_span unix_times(const struct time_range *range, u64 start_ns)
{
	const struct time_of_day *from = &range->from, *to = &range->to;
	u64 from_ns, to_ns;

	if (!to->precision_ns) {
		from_ns =
			time_of_day__next(from, start_ns - MIN(range->to_ns ?: LEAD_NS, start_ns));
		from_ns -= MIN(range->from_ns, from_ns);
		return (struct time_span){ from_ns, range->to_ns ? from_ns + range->to_ns : 0 };
	}
	if (from->month) {
		from_ns = time_of_day__next(from, start_ns);
		return (struct time_span){ from_ns, time_of_day__next(to, from_ns) };
	}
	to_ns = time_of_day__next(to, start_ns + 1);
	from_ns = time_of_day__next(from, to_ns - MIN(NS_PER_DAY - 1, to_ns));
	return (struct time_span){ from->precision_ns ? from_ns : 0, to_ns };
}

/* Without its date, an end that precedes the start is the next day's, but only past midnight. */
static bool is_in_order(const struct time_range *range)
{
	struct time_span times = unix_times(range, SOME_START_NS);

	if (!range->from.precision_ns || !range->to.precision_ns)
		return true;
	return times.to_ns > times.from_ns &&
	       ((range->from.month && range->to.month) || range->from.ns < range->to.ns ||
		times.to_ns - times.from_ns < NS_PER_DAY / 2);
}

static int backwards(const char *text)
{
	return fail(-EINVAL, "'%s' does not end after it begins", text);
}

static int check_clocks(struct time_range *range, const char *text, bool to_is_length)
{
	if (range->from_ns || (range->to_ns && !to_is_length)) {
		error__set("'%s' mixes a time of day with a time from the start", text);
		error__remedy("a length is written with a plus, as in 14:07:31~+2s");
		return -EINVAL;
	}
	if (range->from.precision_ns && range->to.precision_ns) {
		share(&range->from, &range->to);
		share(&range->to, &range->from);
	}
	return is_in_order(range) ? 0 : backwards(text);
}

int time_range__parse(struct time_range *range, const char *text)
{
	cleanup(free) char *copy = xstrdup(text);
	char *rest = copy;
	const char *from = text__skip_blanks(strsep(&rest, "~"));
	const char *to = text__skip_blanks(rest ?: "");
	bool to_is_length = *to == '+';
	int err;

	*range = (struct time_range){};
	if (!rest)
		return parse_moment(range, text);
	if (!*from && !*to)
		return not_a_range(text);
	err = parse_end(from, &range->from_ns, &range->from)
		      ?: to_is_length ? units__parse_time(to + 1, &range->to_ns)
				      : parse_end(to, &range->to_ns, &range->to);
	if (err)
		return err;
	if (*to && !range->to_ns && !range->to.precision_ns)
		return backwards(text);
	if (time_range__has_clock(range))
		return check_clocks(range, text, to_is_length);
	range->to_ns += to_is_length ? range->from_ns : 0;
	return *to && range->to_ns <= range->from_ns ? backwards(text) : 0;
}

struct time_span time_range__resolve(const struct time_range *range, u64 start_unix_ns)
{
	bool has_clock = time_range__has_clock(range);
	u64 origin = has_clock ? start_unix_ns : 0;
	struct time_span times = has_clock ? unix_times(range, start_unix_ns)
					   : (struct time_span){ range->from_ns, range->to_ns };

	if (range->preceding) {
		u64 length_ns = times.to_ns ? times.to_ns - times.from_ns : times.from_ns;

		times = (struct time_span){ times.from_ns - MIN(length_ns, times.from_ns),
					    times.from_ns };
	}
	if ((times.to_ns || range->preceding) && times.to_ns <= origin)
		return (struct time_span){ .from_ns = NEVER };
	return (struct time_span){ times.from_ns - MIN(origin, times.from_ns),
				   times.to_ns - MIN(origin, times.to_ns) };
}

struct time_span time_range__within(const struct time_range *range, u64 start_unix_ns,
				    u64 length_ns)
{
	struct time_span stretch = time_range__resolve(range, start_unix_ns);

	return (struct time_span){ MIN(stretch.from_ns, length_ns),
				   MIN(stretch.to_ns ?: length_ns, length_ns) };
}
