// SPDX-License-Identifier: MIT
#include "tui/readings.h"

#include "base/text.h"

/* Those of the interpreter that take no value, and -m. */
#define PLAIN_FLAGS "BbEIOPqSsum"

static u64 busy_self_ns(const struct flat_row *row)
{
	return busy_ns(row->self_ns, row->self_off_cpu_ns);
}

/* In top a share is one of a CPU, so that a function that sleeps does not look busy. */
static void measure(struct function_reading *reading)
{
	const struct flat_row *row = &reading->row;
	u64 seen_ns = reading->process->seen_ns, left_ns = seen_ns - reading->process->taken_ns;

	reading->metrics = metrics__of(row, seen_ns);
	reading->metrics.of[METRIC_SELF_SHARE] = metric__share(busy_self_ns(row), left_ns);
	reading->metrics.of[METRIC_TOTAL_SHARE] =
		metric__share(busy_ns(row->stats.total_ns, row->stats.off_cpu_ns), left_ns);
}

static void add_to_sum(struct flat_row *sum, const struct flat_row *row)
{
	sum->self_ns = sum->stats.total_ns += row->self_ns;
	sum->self_off_cpu_ns = sum->stats.off_cpu_ns += row->self_off_cpu_ns;
	sum->self_samples = sum->stats.samples += row->self_samples;
	sum->stats.calls += row->stats.calls;
	sum->stats.resumes += row->stats.resumes;
	net_time__add(&sum->stats.net, row->self_net);
	sum->self_net = sum->stats.net;
}

static int compare_owners(const void *left, const void *right)
{
	const struct flat_row *a = left, *b = right;

	return COMPARE(hashmap__pair(a->pid, a->tid), hashmap__pair(b->pid, b->tid))
		       ?: COMPARE(busy_self_ns(b), busy_self_ns(a))
		       ?: COMPARE(b->self_ns, a->self_ns);
}

/* One reading for each process, also an idle one, or for each thread that ran. */
static void sum_by_owner(struct readings *readings, const struct scene *scene,
			 const struct query *query)
{
	const typeof(readings->flat->rows) *rows = &readings->flat->rows;
	size_t next = 0;

	vec__sort(rows, compare_owners);
	vec__for_each(&scene->processes, process) {
		size_t first = readings->all.len;

		for (; next < rows->len && rows->items[next].pid == process->pid; next++) {
			const struct flat_row *row = &rows->items[next];
			struct flat_row busiest = { .function = row->function,
						    .line = row->line,
						    .pid = row->pid,
						    .tid = row->tid };

			if (readings->all.len == first ||
			    vec__last(&readings->all)->row.tid != row->tid)
				vec__push(&readings->all,
					  (struct function_reading){ .row = busiest,
								     .process = process });
			add_to_sum(&vec__last(&readings->all)->row, row);
		}
		if (readings->all.len == first && query->view == VIEW_PROCESSES)
			vec__push(&readings->all,
				  (struct function_reading){ .row.pid = process->pid,
							     .process = process });
	}
}

struct readings readings__take(const struct scene *scene, const struct query *query)
{
	struct flat_opts opts = {
		.pid = query->pid,
		.tid = query->tid,
		.by_process = true,
		.by_thread = query->view == VIEW_THREADS,
		.by_line = query->lines,
		.relation = query->relation,
		.of = query->of,
	};
	struct readings readings = { .flat = flat__new(scene->profile, &opts) };

	if (query->view == VIEW_FUNCTIONS) {
		vec__for_each(&readings.flat->rows, row)
			vec__push(
				&readings.all,
				(struct function_reading){
					.row = *row, .process = scene__process(scene, row->pid) });
	} else {
		sum_by_owner(&readings, scene, query);
	}
	vec__for_each(&readings.all, reading)
		measure(reading);
	return readings;
}

void readings__free(struct readings *readings)
{
	vec__free(&readings->all);
	flat__free(readings->flat);
}

static struct ranking_layout layout_of(const struct scene *scene, const struct query *query)
{
	static const enum metric sampled[] = { METRIC_SELF_SHARE, METRIC_TOTAL_SHARE, 0 };
	static const enum metric idle[] = { METRIC_SELF_SHARE, METRIC_TOTAL_SHARE,
					    METRIC_IDLE_SHARE, 0 };
	static const enum metric exact[] = {
		METRIC_SELF_SHARE, METRIC_TOTAL_SHARE, METRIC_RATE,	  METRIC_MEAN,
		METRIC_P99,	   METRIC_MAX,	       METRIC_IDLE_SHARE, 0,
	};
	static const enum metric exact_sums[] = { METRIC_TOTAL_SHARE, METRIC_RATE, 0 };
	static const char *const function_titles[] = {
		[FLAT_ALL] = "FUNCTION", [FLAT_CALLERS] = "CALLER", [FLAT_CALLEES] = "CALLEE"
	};
	bool is_exact = scene->profile->mode == CALLS_EXACT,
	     by_thread = query->view == VIEW_THREADS;
	struct ranking_layout layout = {
		.metrics = is_exact	     ? exact
			   : scene->has_idle ? idle
					     : sampled,
		.name_title = function_titles[query->relation],
		.name_fit = FIT_TAIL,
		.id_title = by_thread ? "TID" : "PID",
		.detail_title = by_thread ? "THREAD" : "PROCESS",
	};

	if (query->view != VIEW_FUNCTIONS) {
		/* A sum has no self time, which comes first. */
		layout.metrics = is_exact ? exact_sums : layout.metrics + 1;
		layout.name_title = "BUSIEST IN";
	} else if (query->pid) {
		layout.id_title = layout.detail_title = NULL;
	}
	return layout;
}

static const char *last_component(const char *path, size_t len)
{
	const char *slash = memrchr(path, '/', len);

	return slash && slash + 1 < path + len ? slash + 1 : path;
}

/* Passes "python3 -u -m", which says little, if a script or a module follows. */
static const char *skip_interpreter(const char *command)
{
	const char *end = strchrnul(command, ' ');

	if (!text__starts_with(last_component(command, end - command), "python"))
		return command;
	while (text__starts_with(end, " -") && end[2 + strspn(end + 2, PLAIN_FLAGS)] == ' ')
		end += 2 + strspn(end + 2, PLAIN_FLAGS);
	return *end && end[1] != '-' ? end + 1 : command;
}

static void put_short_command(struct strbuf *out, const char *command)
{
	for (const char *word = skip_interpreter(command); *word; word += *word == ' ') {
		const char *end = strchrnul(word, ' ');
		const char *name = last_component(word, end - word);

		strbuf__printf(out, "%s%.*s", out->len ? " " : "", (int)(end - name), name);
		word = end;
	}
}

static void put_name(struct strbuf *out, const struct function_reading *reading,
		     const struct scene *scene)
{
	const struct flat_row *row = &reading->row;

	if (row->function || row->stats.total_ns || row->stats.calls)
		strbuf__puts(out, catalog__function(scene->profile->catalog, row->function)->name);
	else
		strbuf__puts(out, *reading->process->reason ? "(not traced)" : "(idle)");
	if (row->line)
		strbuf__printf(out, ":%u", row->line);
}

static bool matches(const struct prompt *filter, const struct rank *rank,
		    const struct scene_process *process)
{
	if (!filter || !filter->text.len)
		return true;
	return prompt__matches(filter, rank->name) || prompt__matches(filter, rank->detail) ||
	       prompt__matches(filter, process->cgroup) || prompt__matches(filter, process->home) ||
	       strtoul(filter->text.data, NULL, 10) == process->pid;
}

static void rank_reading(struct ranking *ranking, const struct function_reading *reading,
			 size_t index, const struct scene *scene, const struct prompt *filter)
{
	const struct scene_process *process = reading->process;
	const struct flat_row *row = &reading->row;
	const char *thread = hashmap__get(&scene->thread_names, row->tid);
	scoped(strbuf__free) struct strbuf name = {}, detail = {};
	struct rank rank = {
		.metrics = reading->metrics,
		.id = row->tid ?: row->pid,
		.function = row->function,
		.line = row->line,
		.pid = row->pid,
		.tid = row->tid,
		.source = index,
	};

	put_name(&name, reading, scene);
	if (thread)
		strbuf__printf(&detail, "%s of", thread);
	put_short_command(&detail, process->command);
	rank.name = strbuf__str(&name);
	rank.detail = strbuf__str(&detail);
	if (process->exited)
		rank.note = "(exited)";
	else if (*process->home != '/')
		rank.note = process->home;
	else if (strcmp(process->cgroup, "/") != 0)
		rank.note = last_component(process->cgroup, strlen(process->cgroup));
	if (matches(filter, &rank, process))
		ranking__add(ranking, &rank);
}

struct ranking *readings__rank(const struct readings *readings, const struct scene *scene,
			       const struct query *query, const struct prompt *filter)
{
	struct ranking_layout layout = layout_of(scene, query);
	struct ranking *ranking = ranking__new(&layout);

	for (size_t i = 0; i < readings->all.len; i++)
		rank_reading(ranking, &readings->all.items[i], i, scene, filter);
	ranking__sort(ranking, query->sort);
	return ranking;
}
