// SPDX-License-Identifier: MIT
#include "tui/batch.h"

#include "base/json.h"
#include "base/units.h"
#include "view/net.h"

#define BAR "####################"

/* What a frame must be for a column to be in it. */
enum trait {
	TEXT = 1 << 0,
	EXACT = 1 << 1,
	SAMPLED = 1 << 2,
	IDLE = 1 << 3,
	FUNCTIONS = 1 << 4,
	THREADS = 1 << 5,
};

struct sheet_entry {
	unsigned int needs;
	struct column column;
	union cell cell;
};

static unsigned int traits_of(const struct scene *scene, const struct query *query, bool json)
{
	return (json ? 0 : TEXT) | (scene->profile->mode == CALLS_EXACT ? EXACT : SAMPLED) |
	       (scene->has_idle ? IDLE : 0) | (query->view == VIEW_FUNCTIONS ? FUNCTIONS : 0) |
	       (query->view == VIEW_THREADS ? THREADS : 0);
}

/* clang-format off */
#define NUMBER(needs, key, title, type, value) { needs, { key, title, type, 0 }, { .number = (value) } }
#define STRING(needs, key, title, value) { needs, { key, title, COLUMN_TEXT, 0 }, { .text = (value) } }
/* clang-format on */

static struct sheet_entry metric_entry(unsigned int needs, struct column column,
				       const struct metrics *metrics, enum metric metric)
{
	u64 value = metrics->of[metric];

	return (struct sheet_entry){ needs, column,
				     column.flags & COLUMN_ESTIMATE
					     ? cell__estimate(value, metrics->vague & 1 << metric)
					     : (union cell){ value } };
}

/* The columns of a frame, beside their values in one row. */
static void add_row(struct table *table, unsigned int traits, const struct scene *scene,
		    const struct function_reading *reading, const char *name)
{
	const struct flat_row *row = &reading->row;
	const struct scene_process *process = reading->process;
	const struct function *function = catalog__function(scene->profile->catalog, row->function);
	const u64 *of = reading->metrics.of;
	unsigned int net = scene->profile->times == TIMES_NET ? COLUMN_ESTIMATE : 0;
	size_t bar = MIN(of[METRIC_SELF_SHARE], SHARE_WHOLE) * strlen(BAR) / SHARE_WHOLE;
	const struct sheet_entry entries[] = {
		metric_entry(FUNCTIONS,
			     (struct column){ "self_percent", "SELF%", COLUMN_PERCENT, net },
			     &reading->metrics, METRIC_SELF_SHARE),
		metric_entry(0, (struct column){ "total_percent", "TOTAL%", COLUMN_PERCENT, net },
			     &reading->metrics, METRIC_TOTAL_SHARE),
		NUMBER(IDLE, "idle_percent", "IDLE%", COLUMN_PERCENT, of[METRIC_IDLE_SHARE]),
		NUMBER(EXACT, "calls_per_second", "CALLS/S", COLUMN_COUNT,
		       (of[METRIC_RATE] + 50) / 100),
		metric_entry(EXACT | FUNCTIONS,
			     (struct column){ "mean_ns", "MEAN", COLUMN_TIME, net },
			     &reading->metrics, METRIC_MEAN),
		NUMBER(EXACT | FUNCTIONS, "p99_ns", "P99", COLUMN_TIME, of[METRIC_P99]),
		NUMBER(EXACT | FUNCTIONS, "max_ns", "MAX", COLUMN_TIME, of[METRIC_MAX]),
		NUMBER(EXACT, "calls", NULL, COLUMN_COUNT, row->stats.calls),
		NUMBER(EXACT, "resumes", NULL, COLUMN_COUNT, row->stats.resumes),
		NUMBER(SAMPLED, "self_samples", NULL, COLUMN_COUNT, row->self_samples),
		NUMBER(SAMPLED, "total_samples", NULL, COLUMN_COUNT, row->stats.samples),
		NUMBER(0, "self_ns", NULL, COLUMN_TIME, row->self_ns),
		NUMBER(0, "total_ns", NULL, COLUMN_TIME, row->stats.total_ns),
		NUMBER(IDLE, "off_cpu_ns", NULL, COLUMN_TIME, row->stats.off_cpu_ns),
		NUMBER(0, "seen_ns", NULL, COLUMN_TIME, process->seen_ns),
		STRING(TEXT, "bar", "", &BAR[strlen(BAR) - bar]),
		STRING(0, "function", traits & FUNCTIONS ? "FUNCTION" : "BUSIEST IN",
		       traits & TEXT			     ? name
		       : row->function || traits & FUNCTIONS ? function->name
							     : NULL),
		STRING(0, "file", NULL, function->file),
		NUMBER(0, "line", NULL, COLUMN_ID, row->line ?: function->line),
		NUMBER(0, "pid", "PID", COLUMN_ID, row->pid),
		NUMBER(THREADS, "tid", "TID", COLUMN_ID, row->tid),
		STRING(THREADS, "thread", "THREAD", hashmap__get(&scene->thread_names, row->tid)),
		STRING(0, "version", NULL, process->version),
		STRING(0, "cgroup", NULL, process->cgroup),
		STRING(TEXT, "in", "IN", process->home),
		STRING(0, "command", "COMMAND", process->command),
		{ EXACT,
		  { NET_COLUMN("net_total_ns") },
		  cell__net(scene->profile, row->stats.net) },
		{ EXACT, { NET_COLUMN("net_self_ns") }, cell__net(scene->profile, row->self_net) },
		STRING(0, "container", NULL, process->placement.container),
		STRING(0, "pod", NULL, process->placement.pod),
		STRING(0, "namespace", NULL, process->placement.namespace),
		STRING(0, "unit", NULL, process->placement.unit),
	};
	union cell cells[ARRAY_SIZE(entries)];

	table->columns.len = 0;
	for (size_t i = 0; i < ARRAY_SIZE(entries); i++) {
		if (entries[i].needs & ~traits)
			continue;
		cells[table->columns.len] = entries[i].cell;
		vec__push(&table->columns, entries[i].column);
	}
	table__add(table, cells);
}

static void put_json_header(const struct scene *scene, u32 number, struct output *out)
{
	struct scene_totals totals = scene__totals(scene);
	struct json json = json__open_line(&out->buf, "frame");

	json__uint(&json, "number", number);
	json__uint(&json, "ts_ns", scene->end_ns - scene->span_ns);
	json__uint(&json, "unix_time_ns", scene->unix_end_ns - scene->span_ns);
	json__uint(&json, "duration_ns", scene->span_ns);
	json__string(&json, "mode", scene->profile->mode == CALLS_EXACT ? "exact" : "sampled");
	json__uint(&json, "processes", totals.traced);
	json__uint(&json, "untraced", totals.untraced);
	json__double(&json, "overhead_percent", scene->overhead);
	json__uint(&json, "lost", scene->lost);
	json__close_line(&json);
}

static void put_text_header(const struct scene *scene, u32 number, struct output *out)
{
	strbuf__printf(&out->buf, "%s# frame %u, %s: ", number > 1 ? "\n" : "", number,
		       units__short_time(scene->span_ns).text);
	scene__describe(scene, &out->buf);
	strbuf__puts(&out->buf, "; ");
	scene__describe_load(scene, &out->buf);
	strbuf__putc(&out->buf, '\n');
}

int batch__print(const struct scene *scene, const struct query *query, u32 number, size_t limit,
		 struct output *out)
{
	scoped(readings__free) struct readings readings = readings__take(scene, query);
	cleanup(ranking__free) struct ranking *ranking =
		readings__rank(&readings, scene, query, NULL);
	cleanup(table__free) struct table *table = table__new(NULL, 0);
	unsigned int traits = traits_of(scene, query, out->json);

	(out->json ? put_json_header : put_text_header)(scene, number, out);
	for (size_t i = 0; i < MIN(ranking->rows.len, limit ?: SIZE_MAX); i++) {
		const struct rank *rank = &ranking->rows.items[i];

		add_row(table, traits, scene, &readings.all.items[rank->source], rank->name);
	}
	return table->rows.len ? table__print(table, out) : output__flush(out);
}
