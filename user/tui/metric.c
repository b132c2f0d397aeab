// SPDX-License-Identifier: MIT
#include "tui/metric.h"

#include "base/clock.h"
#include "base/units.h"

#define WARM_SHARE (SHARE_WHOLE / 20)
#define HOT_SHARE  (SHARE_WHOLE / 2)

static struct quantity share_text(u64 share)
{
	return units__format("%.*f%%", share < 9.99 * SHARE_WHOLE, (double)share / 100);
}

/* Five columns at most. */
static struct quantity abridged(double number)
{
	const char *prefix = "kMGTPE";

	if (number < 9999.5)
		return units__decimal((u64)(number + 0.5));
	while ((number /= 1000) >= 999.5)
		prefix++;
	return units__format("%.*f%c", number < 99.95, number, *prefix);
}

static struct quantity count_text(u64 count)
{
	return count < 10000000 ? units__count(count) : abridged(count);
}

static struct quantity rate_text(u64 hundredths)
{
	double rate = (double)hundredths / 100;

	if (rate >= 9.95)
		return abridged(rate);
	return units__format("%.1f", rate);
}

static const struct {
	const char *title;
	int width;
	struct quantity (*text)(u64 value);
} columns[NR_METRICS] = {
	[METRIC_SELF_SHARE] = { "SELF%", 6, share_text },
	[METRIC_TOTAL_SHARE] = { "TOTAL%", 6, share_text },
	[METRIC_IDLE_SHARE] = { "IDLE%", 6, share_text },
	[METRIC_SELF] = { "SELF", 10, units__time },
	[METRIC_TOTAL] = { "TOTAL", 10, units__time },
	[METRIC_OFF_CPU] = { "OFF-CPU", 10, units__time },
	[METRIC_SAMPLES] = { "SAMPLES", 9, count_text },
	[METRIC_CALLS] = { "CALLS", 9, count_text },
	[METRIC_RATE] = { "CALLS/S", 7, rate_text },
	[METRIC_MEAN] = { "MEAN", 7, units__short_time },
	[METRIC_P99] = { "P99", 7, units__short_time },
	[METRIC_MAX] = { "MAX", 7, units__short_time },
};

u64 metric__share(u64 part, u64 whole)
{
	return whole ? (u64)MIN((double)part / whole * SHARE_WHOLE + 0.5, 1e18) : 0;
}

struct metrics metrics__of(const struct flat_row *row, u64 span_ns)
{
	const struct node_stats *stats = &row->stats;
	/* The total has the time of calls that have not ended, so this may pass the maximum. */
	u64 mean_ns = stats->calls ? (stats->total_ns + stats->suspended_ns) / stats->calls : 0;
	struct metrics metrics = {
		.of[METRIC_SELF_SHARE] = metric__share(row->self_ns, span_ns),
		.of[METRIC_TOTAL_SHARE] = metric__share(stats->total_ns, span_ns),
		.of[METRIC_IDLE_SHARE] = metric__share(stats->off_cpu_ns, span_ns),
		.of[METRIC_SELF] = row->self_ns,
		.of[METRIC_TOTAL] = stats->total_ns,
		.of[METRIC_OFF_CPU] = stats->off_cpu_ns,
		.of[METRIC_SAMPLES] = stats->samples,
		.of[METRIC_CALLS] = stats->calls,
		.of[METRIC_RATE] =
			metric__share(stats->calls * (NS_PER_SEC / 100000), span_ns / 1000),
		.of[METRIC_MEAN] = MIN(mean_ns, stats->max_ns),
		.of[METRIC_P99] = node_stats__percentile(stats, row->latency, 99),
		.of[METRIC_MAX] = stats->max_ns,
	};

	if (net_time__is_vague(row->self_net))
		metrics.vague |= 1 << METRIC_SELF_SHARE | 1 << METRIC_SELF;
	if (net_time__is_vague(stats->net))
		metrics.vague |= 1 << METRIC_TOTAL_SHARE | 1 << METRIC_TOTAL | 1 << METRIC_MEAN;
	return metrics;
}

int metric__width(enum metric metric)
{
	return columns[metric].width + 1;
}

void metric__draw_title(enum metric metric, struct line_writer *writer, bool sorted)
{
	line_writer__cell(writer, sorted ? STYLE_SORTED : STYLE_PLAIN, columns[metric].width,
			  FIT_RIGHT, columns[metric].title);
}

void metric__draw(enum metric metric, struct line_writer *writer, const struct metrics *metrics)
{
	u64 value = metrics->of[metric];
	enum style style = value ? STYLE_PLAIN : STYLE_DIM;

	if (metrics->vague & 1 << metric)
		return line_writer__cell(writer, STYLE_DIM, columns[metric].width, FIT_RIGHT, "?");
	if (metric <= METRIC_TOTAL_SHARE && value >= WARM_SHARE)
		style = value >= HOT_SHARE ? STYLE_HOT : STYLE_WARM;
	line_writer__cell(writer, style, columns[metric].width, FIT_RIGHT,
			  value ? columns[metric].text(value).text : "-");
}
