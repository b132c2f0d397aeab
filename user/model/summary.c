// SPDX-License-Identifier: MIT
#include "model/summary.h"

#include "base/alloc.h"

#define MAX_CAUSES	    64
#define MAX_OTHER_THREADS   8
#define MAX_EXITED_UNTRACED 1000

static struct summary_cause *find_cause(struct summary *summary, cause_list *causes,
					const char *cause)
{
	vec__for_each(causes, known)
		if (!strcmp(known->cause, cause ?: ""))
			return known;
	if (causes->len == MAX_CAUSES)
		cause = "other causes";
	if (causes->len <= MAX_CAUSES)
		vec__push(causes, (struct summary_cause){
					  .cause = intern__text(&summary->strings, cause) });
	return vec__last(causes);
}

static void add_process(struct summary *summary, const struct event *event)
{
	struct hashmap_entry *entry = hashmap__slot(&summary->running, event->pid);
	struct summary_process *process;

	if (!entry->value) {
		vec__push(&summary->processes, (struct summary_process){ .pid = event->pid });
		entry->value = summary->processes.len;
	}
	process = &summary->processes.items[entry->value - 1];
	free(process->copy);
	process->copy = event__copy(event);
	process->copy->process.parent_pid = process->about.parent_pid ?: event->process.parent_pid;
	process->about = process->copy->process;
	if (process__is_sampled(&event->process))
		summary->start.sample_hz = summary->start.sample_hz ?: FALLBACK_SAMPLE_HZ;
	if (!process->about.reason && !process->was_traced) {
		process->was_traced = true;
		summary->traced++;
	}
}

static void forget(struct summary *summary, struct summary_process *process)
{
	summary->forgotten_untraced += !!process->about.reason;
	free(process->copy);
	*process = summary->processes.items[--summary->processes.len];
	if (!process->exited)
		hashmap__slot(&summary->running, process->pid)->value =
			process - summary->processes.items + 1;
}

static void end_process(struct summary *summary, const struct event *event)
{
	const struct hashmap_entry *entry = hashmap__find(&summary->running, event->pid);
	struct summary_process *process;

	if (!entry)
		return;
	process = &summary->processes.items[entry->value - 1];
	hashmap__remove(&summary->running, event->pid);
	process->exited = true;
	process->exit_unseen = event->exit.unseen;
	process->status = event->exit.status;
	process->signal = event->exit.signal;
	if (summary->keep_exited)
		return;
	if (process->about.reason && summary->exited_untraced < MAX_EXITED_UNTRACED)
		summary->exited_untraced++;
	else
		forget(summary, process);
}

static void start(struct summary *summary, const struct event *event)
{
	summary->start = event->start;
	summary->start.host = intern__text(&summary->strings, event->start.host);
	summary->start.kernel = intern__text(&summary->strings, event->start.kernel);
	summary->start.command = intern__text(&summary->strings, event->start.command);
	summary->start_ts = summary->start_ts ?: event->ts; /* `top` may start several captures */
}

static void tally(struct summary *summary, const struct event *event)
{
	struct summary_cause *cause;

	summary->events += !event__is(event, TRAIT_META);
	switch (event->kind) {
	case EVENT_START:
		start(summary, event);
		break;
	case EVENT_END:
		summary->ended = true;
		break;
	case EVENT_PROCESS:
		add_process(summary, event);
		break;
	case EVENT_LOST:
		summary->lost += event->loss.count;
		find_cause(summary, &summary->losses, event->loss.cause)->count +=
			event->loss.count;
		break;
	case EVENT_NOTE:
		find_cause(summary, &summary->notes, event->loss.cause)->count += event->loss.count;
		break;
	case EVENT_TIMED_CALL:
		summary->aggregated += event->timed_call.how != HOW_UNKNOWN;
		break;
	case EVENT_GAP:
		cause = find_cause(summary, &summary->gaps, event->gap.cause);
		cause->count++;
		cause->duration_ns += event->gap.duration_ns;
		break;
	default:
		if (event->kind == EVENT_EXIT && event->exit.last_thread)
			end_process(summary, event);
	}
}

bool summary__has_thread(const struct summary *summary, u32 tid)
{
	vec__for_each(&summary->tids, known)
		if (*known == tid)
			return true;
	return false;
}

bool summary__has_findings(const struct summary *summary)
{
	for (size_t kind = 0; kind < NR_EVENT_KINDS; kind++)
		if (summary->counts[kind] && event_types[kind].traits & TRAIT_LOCATED)
			return true;
	return summary->aggregated || summary->found_busy ||
	       summary->counts[EVENT_CALL] > summary->context_frames;
}

static void add_thread(struct summary *summary, u32 tid)
{
	if (!summary->thread_filter || !tid || summary__has_thread(summary, tid))
		return;
	if (summary->tids.len < MAX_OTHER_THREADS ||
	    filter__wants_thread(summary->thread_filter, tid))
		vec__push(&summary->tids, tid);
}

static int push(struct sink *sink, const struct event *event)
{
	struct summary *summary = container_of(sink, struct summary, sink);

	summary->counts[event->kind]++;
	summary->last_ts = event->ts;
	add_thread(summary, event->tid);
	summary->context_frames += event->kind == EVENT_CALL && event->call.flags & CALL_CONTEXT;
	summary->found_busy |= event->kind == EVENT_CALL && event->call.flags & CALL_BUSY;
	if (event->kind == EVENT_CALL || event->kind == EVENT_RETURN)
		summary->events++;
	else
		tally(summary, event);
	return sink->next ? sink__push(sink->next, event) : 0;
}

static void release(struct sink *sink)
{
	summary__free(container_of(sink, struct summary, sink));
}

struct summary *summary__new(struct sink *next, bool keep_exited)
{
	struct summary *summary = xnew(struct summary);

	summary->sink = (struct sink){ push, .free = release, .next = next };
	summary->keep_exited = keep_exited;
	summary->start.host = summary->start.kernel = summary->start.command = "";
	return summary;
}

void summary__free(struct summary *summary)
{
	vec__for_each(&summary->processes, process)
		free(process->copy);
	vec__free(&summary->processes);
	vec__free(&summary->tids);
	vec__free(&summary->losses);
	vec__free(&summary->notes);
	vec__free(&summary->gaps);
	hashmap__drop(&summary->running);
	intern__free(&summary->strings);
	free(summary);
}

void summary__add_profile(struct summary *summary, const struct profile *profile)
{
	vec__for_each(&profile->nodes, node)
		summary->aggregated += node->stats.calls + node->stats.resumes;
	vec__for_each(&profile->roots, root) {
		const struct node_stats *stats = &profile__node(profile, root->node)->stats;

		add_thread(summary, root->tid);
		summary->has_tree |= stats->total_ns;
		summary->found_busy |= stats->total_ns > stats->off_cpu_ns;
	}
}
