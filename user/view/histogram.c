// SPDX-License-Identifier: MIT
#include "view/histogram.h"

#include <inttypes.h>

#include "base/units.h"
#include "latency.h"

#define BOUND_WIDTH 8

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

void histogram__render(struct strbuf *out, const u64 *latency, size_t width, size_t max_lines,
		       bool ascii)
{
	u32 first = LATENCY_BUCKETS, last = 0, step;
	u64 counts[LATENCY_BUCKETS] = {}, most = 1;
	size_t label_width, room;

	for (u32 i = 0; latency && i < LATENCY_BUCKETS; i++) {
		if (latency[i]) {
			first = MIN(first, i);
			last = i;
		}
	}
	if (first > last || !max_lines)
		return;
	step = (last - first) / max_lines + 1;
	for (u32 i = first; i <= last; i++) {
		counts[(i - first) / step] += latency[i];
		most = MAX(most, counts[(i - first) / step]);
	}

	label_width = BOUND_WIDTH + 1 + units__decimal(most).len;
	room = width - MIN(width, label_width + 1);
	for (u32 i = first; i <= last; i += step) {
		u64 count = counts[(i - first) / step];
		size_t start = out->len;

		strbuf__printf(out, "%*s %*" PRIu64, BOUND_WIDTH,
			       units__short_time(latency__floor(i)).text, units__decimal(most).len,
			       count);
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
