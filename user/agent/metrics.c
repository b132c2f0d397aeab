// SPDX-License-Identifier: MIT
#include "agent/metrics.h"

#include <dirent.h>
#include <inttypes.h>

#include "base/alloc.h"

/* No stall is shorter than 20 ms. */
#define FIRST_STALL_BOUND 7

DEFINE_CLEANUP(DIR *, closedir)

struct page {
	struct strbuf *out;
	const char *family;
	struct strbuf common; /* the user's labels */
	VEC(struct row {
		const struct service *service;
		char *labels;
	}) rows;
};

/* Each label begins with a comma. */
static void put_label(struct strbuf *out, const char *key, const char *value)
{
	strbuf__printf(out, ",%s=\"", key);
	for (; *value; value++) {
		if (strchr("\\\"\n", *value))
			strbuf__putc(out, '\\');
		strbuf__putc(out, *value == '\n' ? 'n' : *value);
	}
	strbuf__putc(out, '"');
}

static char *with_label(const char *labels, const char *key, const char *value)
{
	struct strbuf all = {};

	strbuf__puts(&all, labels);
	put_label(&all, key, value);
	return strbuf__detach(&all);
}

static void begin(struct page *page, const char *type, const char *family, const char *help)
{
	page->family = family;
	strbuf__printf(page->out, "# HELP pybpftrace_%s %s\n# TYPE pybpftrace_%s %s\n", family,
		       help, family, type);
}

static void put_name(struct page *page, const char *suffix, const char *labels)
{
	strbuf__puts(page->out, "pybpftrace_");
	strbuf__puts(page->out, page->family);
	strbuf__puts(page->out, suffix);
	if (!*labels)
		return;
	strbuf__putc(page->out, '{');
	strbuf__puts(page->out, labels + 1);
	strbuf__putc(page->out, '}');
}

static void put_count(struct page *page, const char *suffix, const char *labels, u64 count)
{
	put_name(page, suffix, labels);
	strbuf__printf(page->out, " %" PRIu64 "\n", count);
}

static void put_seconds(struct page *page, const char *suffix, const char *labels, u64 ns)
{
	put_name(page, suffix, labels);
	strbuf__printf(page->out, " %" PRIu64 ".%09" PRIu64 "\n", ns / NS_PER_SEC, ns % NS_PER_SEC);
}

static void put_histogram(struct page *page, const char *labels, const struct buckets *buckets,
			  size_t first)
{
	u64 count = 0;

	for (size_t i = 0; i <= NR_BOUNDS; i++) {
		cleanup(free) char *bounded = NULL;

		count += buckets->counts[i];
		if (i < first)
			continue;
		bounded = i == NR_BOUNDS ? with_label(labels, "le", "+Inf")
					 : xasprintf("%s,le=\"%g\"", labels,
						     (double)bucket_bounds[i] / NS_PER_SEC);
		put_count(page, "_bucket", bounded, count);
	}
	put_seconds(page, "_sum", labels, buckets->sum_ns);
	put_count(page, "_count", labels, count);
}

static void put_waits(struct page *page)
{
	begin(page, "counter", "wait_seconds_total", "Time that threads spent off the CPU.");
	vec__for_each(&page->rows, row) {
		for (u32 reason = 0; reason < NR_WAIT_REASONS; reason++) {
			cleanup(free) char *labels =
				with_label(row->labels, "reason", wait_reason__name(reason));

			put_seconds(page, "", labels, row->service->totals.wait_ns[reason]);
		}
	}
	begin(page, "counter", "gil_wait_seconds_total", "Time that threads waited for the GIL.");
	vec__for_each(&page->rows, row)
		put_seconds(page, "", row->labels, row->service->totals.wait_ns[WAIT_GIL]);
}

static void put_services(struct page *page, u32 events)
{
	begin(page, "gauge", "processes", "Python processes that are sampled.");
	vec__for_each(&page->rows, row)
		put_count(page, "", row->labels, row->service->processes);
	begin(page, "counter", "cpu_seconds_total", "Time on a CPU, estimated from samples.");
	vec__for_each(&page->rows, row)
		put_seconds(page, "", row->labels, row->service->totals.cpu_ns);
	begin(page, "counter", "gc_seconds_total", "The part of that which collected garbage.");
	vec__for_each(&page->rows, row)
		put_seconds(page, "", row->labels, row->service->totals.collecting_ns);
	begin(page, "counter", "crashes_total",
	      "Processes that died of a fault or for lack of memory.");
	vec__for_each(&page->rows, row)
		put_count(page, "", row->labels, row->service->totals.crashes);
	if (events & EXTRA_GC) {
		begin(page, "histogram", "gc_pause_seconds", "Garbage collections.");
		vec__for_each(&page->rows, row)
			put_histogram(page, row->labels, &row->service->totals.collections, 0);
	}
	if (events & EXTRA_STALL) {
		begin(page, "histogram", "loop_stall_seconds",
		      "Times that an event loop was kept from polling.");
		vec__for_each(&page->rows, row)
			put_histogram(page, row->labels, &row->service->totals.stalls,
				      FIRST_STALL_BOUND);
	}
}

static void put_durations(struct page *page, const char *labels, const struct call_totals *calls)
{
	put_histogram(page, labels, &calls->durations, 0);
}

static void put_exceptions(struct page *page, const char *labels, const struct call_totals *calls)
{
	put_count(page, "", labels, calls->exceptions);
}

static void put_untimed(struct page *page, const char *labels, const struct call_totals *calls)
{
	put_count(page, "", labels, calls->untimed);
}

static void put_each_function(struct page *page,
			      void (*put)(struct page *, const char *, const struct call_totals *))
{
	vec__for_each(&page->rows, row) {
		const struct totals *totals = &row->service->totals;

		for (size_t i = 0; i < totals->calls.len; i++) {
			cleanup(free) char *labels = with_label(
				row->labels, "function", totals->functions.all.items[i].data);

			put(page, labels, &totals->calls.items[i]);
		}
	}
}

static void put_calls(struct page *page)
{
	begin(page, "histogram", "call_duration_seconds", "Calls of the functions that are timed.");
	put_each_function(page, put_durations);
	begin(page, "counter", "call_exceptions_total", "Those that ended in an exception.");
	put_each_function(page, put_exceptions);
	begin(page, "counter", "untimed_calls_total", "About so many more could not be timed.");
	put_each_function(page, put_untimed);
}

static void put_losses(struct page *page, const struct metrics_input *input)
{
	const char *common = strbuf__str(&page->common);

	begin(page, "gauge", "agent_untraced_processes", "Python processes that are not sampled.");
	put_count(page, "", common, input->services->untraced);
	begin(page, "counter", "agent_lost_events_total", "Events that found a buffer full.");
	put_count(page, "", common, input->summary->lost);
	begin(page, "counter", "agent_folded_samples_total",
	      "Samples whose stack found a profile full.");
	put_count(page, "", common, input->context->folded);
	begin(page, "counter", "agent_shortfalls_total", "Times that something else fell short.");
	vec__for_each(&input->summary->notes, note) {
		cleanup(free) char *labels = with_label(common, "cause", note->cause);

		put_count(page, "", labels, note->count);
	}
	begin(page, "counter", "agent_gap_seconds_total", "Time in which a process had no probes.");
	vec__for_each(&input->summary->gaps, gap) {
		cleanup(free) char *labels = with_label(common, "cause", gap->cause);

		put_seconds(page, "", labels, gap->duration_ns);
	}
}

static void put_pushes(struct page *page, const struct pushes *pushes)
{
	static const char *const results[] = { "sent", "retried", "refused", "dropped" };
	struct upload_stats stats[NR_PROTOCOLS];
	char *protocols[NR_PROTOCOLS];
	size_t count = 0;

	for (const struct push_target *at = pushes->targets; at < pushes->targets + NR_PROTOCOLS;
	     at++) {
		if (!at->uploader)
			continue;
		stats[count] = uploader__stats(at->uploader);
		protocols[count++] =
			with_label(strbuf__str(&page->common), "protocol", at->protocol->name);
	}
	begin(page, "counter", "agent_pushes_total", "What became of the pushes of profiles.");
	for (size_t i = 0; i < count; i++) {
		for (size_t result = 0; result < NR_UPLOAD_RESULTS; result++) {
			cleanup(free) char *labels =
				with_label(protocols[i], "result", results[result]);

			put_count(page, "", labels, stats[i].results[result]);
		}
	}
	begin(page, "gauge", "agent_push_queue_bytes", "Profiles that wait to be pushed.");
	for (size_t i = 0; i < count; i++) {
		put_count(page, "", protocols[i], stats[i].queued_bytes);
		free(protocols[i]);
	}
}

static u64 resident_bytes(void)
{
	cleanup(fclose) FILE *file = fopen("/proc/self/statm", "re");
	char line[128];

	if (!file || !fgets(line, sizeof(line), file))
		return 0;
	return strtoull(strchrnul(line, ' '), NULL, 10) * getpagesize();
}

static u64 open_descriptors(void)
{
	cleanup(closedir) DIR *all = opendir("/proc/self/fd");
	u64 count = 0;

	for (const struct dirent *entry; all && (entry = readdir(all));)
		count += entry->d_name[0] != '.';
	return count;
}

static void put_cost(struct page *page, const struct metrics_input *input)
{
	const char *common = strbuf__str(&page->common);
	cleanup(free) char *version = with_label(common, "version", VERSION);

	begin(page, "gauge", "agent_info", "The agent's version.");
	put_count(page, "", version, 1);
	begin(page, "counter", "agent_cpu_seconds_total", "The agent's own time on a CPU.");
	put_seconds(page, "", common, clock__read(CLOCK_PROCESS_CPUTIME_ID));
	begin(page, "gauge", "agent_resident_memory_bytes",
	      "Its memory, with each ring counted twice.");
	put_count(page, "", common, resident_bytes());
	begin(page, "gauge", "agent_open_fds", "Its open descriptors.");
	put_count(page, "", common, open_descriptors());
	begin(page, "gauge", "agent_overhead_ratio",
	      "What ticks and call probes cost the process that pays most.");
	put_name(page, "", common);
	strbuf__printf(page->out, " %g\n", input->overhead / 100);
}

static void add_row(struct page *page, const struct service *service)
{
	struct strbuf labels = {};

	for (size_t i = 0; i < NR_IDENTITY_LABELS; i++)
		if (identity__value(&service->identity, i))
			put_label(&labels, identity_keys[i],
				  identity__value(&service->identity, i));
	strbuf__puts(&labels, strbuf__str(&page->common));
	vec__push(&page->rows, (struct row){ service, strbuf__detach(&labels) });
}

void metrics__put(const struct metrics_input *input, struct strbuf *out)
{
	u32 events = input->summary->start.extra_events;
	struct page page = { .out = out };

	vec__for_each(input->context->labels, label)
		put_label(&page.common, label->plain, label->value);
	vec__for_each(&input->services->all, service)
		add_row(&page, *service);
	put_services(&page, events);
	if (input->waits)
		put_waits(&page);
	if (events & EXTRA_TIMED_CALL)
		put_calls(&page);
	put_losses(&page, input);
	put_pushes(&page, input->pushes);
	put_cost(&page, input);

	vec__for_each(&page.rows, row)
		free(row->labels);
	vec__free(&page.rows);
	strbuf__free(&page.common);
}
