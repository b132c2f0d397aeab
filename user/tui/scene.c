// SPDX-License-Identifier: MIT
#include "tui/scene.h"

#include "base/alloc.h"
#include "base/units.h"
#include "model/estimate.h"
#include "tui/metric.h"

void scene__free(struct scene *scene)
{
	profile__free(scene->profile);
	vec__for_each(&scene->processes, process)
		placement__free(&process->placement);
	vec__free(&scene->processes);
	hashmap__drop(&scene->thread_names);
	intern__free(&scene->strings);
	free(scene);
}

const struct scene_process *scene__process(const struct scene *scene, u32 pid)
{
	size_t at = vec__count_while(&scene->processes, process, process->pid < pid);

	return at < scene->processes.len && scene->processes.items[at].pid == pid
		       ? &scene->processes.items[at]
		       : NULL;
}

void scene__prefer_net(struct scene *scene)
{
	cleanup(free) struct busy_time {
		u64 measured, net;
	} *busy = xcalloc(scene->processes.len + 1, sizeof(*busy));

	if (scene->profile->times != TIMES_BOTH)
		return;
	vec__for_each(&scene->profile->roots, root) {
		const struct node_stats *stats = &profile__node(scene->profile, root->node)->stats;
		const struct scene_process *process = scene__process(scene, root->pid);
		size_t i =
			process ? (size_t)(process - scene->processes.items) : scene->processes.len;

		busy[i].measured += busy_ns(stats->total_ns, stats->off_cpu_ns);
		busy[i].net += busy_ns(stats->net.total_ns, stats->net.off_cpu_ns);
	}
	for (size_t i = 0; i < scene->processes.len; i++) {
		struct scene_process *process = &scene->processes.items[i];
		double cpus = MAX((double)busy[i].measured / (double)MAX(process->seen_ns, 1), 1);
		u64 taken_ns = busy[i].measured - MIN(busy[i].net, busy[i].measured);

		process->taken_ns = MIN((u64)((double)taken_ns / cpus), process->seen_ns);
	}
	profile__prefer_net(scene->profile);
}

struct scene_totals scene__totals(const struct scene *scene)
{
	struct scene_totals totals = {};

	vec__for_each(&scene->processes, process) {
		if (process->exited)
			continue;
		totals.busy_share += metric__share(process->taken_ns, process->seen_ns);
		*(*process->reason ? &totals.untraced : &totals.traced) += 1;
		totals.gap_share =
			MAX(totals.gap_share,
			    metric__share(process->gap_ns, process->gap_ns + process->seen_ns));
	}
	vec__for_each(&scene->profile->roots, root) {
		const struct node_stats *stats = &profile__node(scene->profile, root->node)->stats;
		const struct scene_process *process = scene__process(scene, root->pid);

		if (process)
			totals.busy_share += metric__share(
				busy_ns(stats->total_ns, stats->off_cpu_ns), process->seen_ns);
	}
	return totals;
}

void scene__describe(const struct scene *scene, struct strbuf *out)
{
	struct scene_totals totals = scene__totals(scene);

	strbuf__printf(out, "%u process%s", totals.traced, totals.traced == 1 ? "" : "es");
	if (totals.untraced)
		strbuf__printf(out, " (%u more not traced)", totals.untraced);
	if (scene->profile->mode == CALLS_SAMPLED)
		strbuf__printf(out, ", sampled at %u Hz", scene->sample_hz);
	else
		strbuf__puts(out, scene->profile->times == TIMES_NET ? ", exact, times estimated"
								     : ", exact");
}

bool scene__describe_load(const struct scene *scene, struct strbuf *out)
{
	struct scene_totals totals = scene__totals(scene);

	strbuf__printf(out, "CPU %.0f%%, overhead %.*f%%, lost %s", (double)totals.busy_share / 100,
		       scene->overhead < 10, scene->overhead, units__count(scene->lost).text);
	if (totals.gap_share)
		strbuf__printf(out, ", probes lifted %.1f%% of the time",
			       (double)totals.gap_share / 100);
	if (scene->notes)
		strbuf__printf(out, ", incomplete %s", units__count(scene->notes).text);
	return scene->lost;
}
