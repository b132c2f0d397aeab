// SPDX-License-Identifier: MIT
#include "view/histogram.h"

#include <inttypes.h>

#include "base/units.h"

#define BOUND_WIDTH 8

#define SHOWN_BITS 1
/* What is shorter than this shares the first bucket. */
#define SECOND_FLOOR_NS 256
#define BUCKETS_MERGED	(latency__bucket(SECOND_FLOOR_NS, SHOWN_BITS) - 1)

u32 histogram__bucket(u64 ns)
{
	if (ns < SECOND_FLOOR_NS)
		return 0;
	return MIN(latency__bucket(ns, SHOWN_BITS) - BUCKETS_MERGED, HISTOGRAM_BUCKETS - 1);
}

u64 histogram__floor(u32 bucket)
{
	return bucket ? latency__floor(bucket + BUCKETS_MERGED, SHOWN_BITS) : 0;
}

struct histogram histogram__of(const struct latency *latency)
{
	struct histogram histogram = {};

	for (u32 i = 0; latency && i < latency->len; i++) {
		u64 ns = latency__floor(latency->first + i, LATENCY_BITS);

		histogram.counts[histogram__bucket(ns)] += latency->counts[i];
	}
	return histogram;
}

static void put_bar(struct strbuf *out, size_t eighths, bool ascii)
{
	static const char *const blocks[] = { "", "▏", "▎", "▍", "▌", "▋", "▊", "▉", "█" };

	if (ascii) {
		strbuf__pad(out, '#', (eighths + 7) / 8);
		return;
	}
	for (; eighths > 8; eighths -= 8)
		strbuf__puts(out, blocks[8]);
	strbuf__puts(out, blocks[eighths]);
}

void histogram__render(struct strbuf *out, const struct histogram *histogram, size_t width,
		       size_t max_lines, bool ascii)
{
	u32 first = HISTOGRAM_BUCKETS, last = 0, step;
	u64 counts[HISTOGRAM_BUCKETS] = {}, most = 1;
	size_t label_width, room;

	for (u32 i = 0; i < HISTOGRAM_BUCKETS; i++) {
		if (histogram->counts[i]) {
			first = MIN(first, i);
			last = i;
		}
	}
	if (first > last || !max_lines)
		return;
	step = (last - first) / max_lines + 1;
	for (u32 i = first; i <= last; i++) {
		counts[(i - first) / step] += histogram->counts[i];
		most = MAX(most, counts[(i - first) / step]);
	}

	label_width = BOUND_WIDTH + 1 + units__decimal(most).len;
	room = width - MIN(width, label_width + 1);
	for (u32 i = first; i <= last; i += step) {
		u64 count = counts[(i - first) / step];
		size_t start = out->len;

		strbuf__printf(out, "%*s %*" PRIu64, BOUND_WIDTH,
			       units__short_time(histogram__floor(i)).text,
			       units__decimal(most).len, count);
		strbuf__truncate(out, start + MIN(width, out->len - start));
		if (count && room) {
			strbuf__putc(out, ' ');
			put_bar(out,
				MAX((size_t)((double)count / (double)most * (double)room * 8), 1),
				ascii);
		}
		strbuf__putc(out, '\n');
	}
}
