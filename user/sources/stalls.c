// SPDX-License-Identifier: MIT
/*
 * The times for which an event loop was kept from polling. The looks at each thread are kept from
 * one poll to the next, since only that may show that they were inside a loop.
 */
#include "base/clock.h"
#include "decode/initial_stacks.h"
#include "decode/stacks.h"
#include "model/turn.h"
#include "python/live/live.h"
#include "python/live/threads.h"
#include "records/sched.h"
#include "records/stall.h"
#include "sources/source.h"

#define TICKS_A_STALL  5
#define MAX_POLL_SITES 65536

struct task_name {
	u64 coroutine;
	char *name;
	u64 read_ns;
};

struct loop_thread {
	struct who who;
	struct turn turn;
	enum loop_signs signs; /* when the tracer attached */
	u64 read_ns;	       /* when its only look was taken from outside, or 0 */
	u64 running_ns;	       /* since when it has been seen in the same coroutine */
	bool polling, waiting;
	VEC(struct task_name) names;
	struct hashmap sites;
};

/* A look at a thread that had the GIL. */
struct gil_holder {
	u32 tid;
	struct look look;
};

/* For an image. A thread that slept with the GIL may be seen elsewhere before it lets go. */
struct gil_holders {
	struct gil_holder last, sleeper;
};

static u64 shortest_stall(const struct capture_opts *opts)
{
	return (opts->filter ? opts->filter->min_duration_ns : 0) ?: 20 * NS_PER_MS;
}

static void clear_turn(struct loop_thread *thread)
{
	vec__for_each(&thread->names, named)
		free(named->name);
	thread->names.len = thread->turn.looks.len = 0;
	thread->waiting = false;
}

static void release_thread(void *state)
{
	struct loop_thread *thread = state;

	clear_turn(thread);
	vec__free(&thread->names);
	vec__free(&thread->turn.looks);
	hashmap__drop(&thread->sites);
}

/* What was read from outside is no good if the thread had moved by then. */
static struct loop_thread *thread_of(struct source_state *self, const struct record *record)
{
	struct loop_thread *thread = source__thread(self, record->who.tid);

	if (record->ts < thread->read_ns) {
		clear_turn(thread);
		thread->polling = false;
		thread->turn.start.ns = 0;
	}
	thread->read_ns = 0;
	thread->who = record->who;
	return thread;
}

static void note_holder(struct source_state *self, const struct who *who, const struct look *look)
{
	struct gil_holders *holders = source__image(self, who->image);
	const struct gil_holder *last = &holders->last;

	if (last->look.waiting && last->tid == who->tid &&
	    look->start_ns > last->look.start_ns + shortest_stall(self->opts) / 2) {
		holders->sleeper = *last;
		holders->sleeper.look.end_ns = look->start_ns;
	}
	holders->last = (struct gil_holder){ who->tid, *look };
}

static const struct gil_holder *holder_during(const struct gil_holders *holders,
					      const struct look *wait)
{
	const struct look *sleep = &holders->sleeper.look;
	bool covers_most =
		sleep->end_ns > MAX(sleep->start_ns, wait->start_ns) + wait->weight_ns / 2;

	return covers_most ? &holders->sleeper : &holders->last;
}

static void end_wait(struct source_state *self, struct loop_thread *thread, u64 now)
{
	const struct gil_holders *holders = hashmap__get(&self->images, thread->who.image);
	struct look *look = thread->waiting ? vec__last(&thread->turn.looks) : NULL;
	const struct gil_holder *holder;

	if (!look)
		return;
	thread->waiting = false;
	look->end_ns = MAX(now, look->start_ns);
	look->weight_ns = look->end_ns - look->start_ns;
	holder = holders ? holder_during(holders, look) : NULL;
	if (look->reason != WAIT_GIL || !holder || holder->tid == thread->who.tid ||
	    (!holder->look.waiting &&
	     holder->look.end_ns + 2 * holder->look.weight_ns < look->start_ns))
		return;
	look->holder_tid = holder->tid;
	look->holder_stack = holder->look.stack;
	look->collecting = holder->look.collecting;
}

static const char *name_of(const struct catalog *catalog, const struct loop_thread *thread,
			   const struct stall *stall)
{
	vec__for_each(&thread->names, named)
		if (named->name && named->coroutine == stall->coroutine &&
		    named->read_ns >= stall->event.start_ns && named->read_ns <= stall->seen_ns)
			return named->name;
	if (stall->entry)
		return catalog__function(catalog, stall->entry)->name;
	return stall->event.cause == STALL_CALLBACK ? "<callback>" : "<loop>";
}

static int end_turn(struct source_state *self, struct loop_thread *thread, struct turn_end end)
{
	const struct catalog *catalog = self->stream->catalog;
	scoped(vec__release) stall_list stalls = {};
	struct turn *turn = &thread->turn;
	int err = 0;

	end_wait(self, thread, end.ns);
	turn->end = end;
	if (turn->start.edge == EDGE_UNSEEN && !turn->start.loop.kind && !end.loop.kind &&
	    turn->looks.len)
		turn->start.loop = loop__around(catalog, turn->looks.items->stack, thread->signs);
	turn__find_stalls(turn, catalog, shortest_stall(self->opts), &stalls);
	vec__for_each(&stalls, stall) {
		struct event event = { EVENT_STALL,
				       thread->who.pid,
				       thread->who.tid,
				       stall->stack,
				       stall->event.start_ns + stall->event.duration_ns,
				       .stall = stall->event };

		event.stall.task = name_of(catalog, thread, stall);
		err = err ?: stream__push(self->stream, &event);
	}
	clear_turn(thread);
	return err;
}

/* For when the turn's true end was lost. */
static int cut_turn(struct source_state *self, struct loop_thread *thread)
{
	struct turn *turn = &thread->turn;

	if (!turn->looks.len)
		return 0;
	return end_turn(self, thread,
			(struct turn_end){ EDGE_UNSEEN, .ns = vec__last(&turn->looks)->end_ns });
}

static int begin_turn(struct source_state *self, struct loop_thread *thread, u64 start_ns)
{
	int err = cut_turn(self, thread);

	thread->polling = false;
	thread->turn.start.edge = EDGE_POLL;
	thread->turn.start.ns = start_ns;
	return err;
}

static void add_look(struct loop_thread *thread, const struct look *look)
{
	struct turn *turn = &thread->turn;

	if (!turn->looks.len || vec__last(&turn->looks)->coroutine != look->coroutine)
		thread->running_ns = look->start_ns;
	turn->start.ns = turn->start.ns ?: look->start_ns;
	turn__add(turn, look);
	thread->waiting = look->waiting;
}

static bool is_of_interest(const struct source_state *self, const struct loop_thread *thread)
{
	return !self->opts->sparing || thread->turn.start.loop.kind || thread->signs;
}

static int decode_seen(struct source_state *self, const struct record *record, size_t size)
{
	const struct turn_record *seen = (const void *)record;
	struct loop_thread *thread = thread_of(self, record);
	struct look look = { record->ts, .end_ns = record->ts };
	int err = 0;

	if (record->detail != AT_SWITCH_IN && seen->start_ns > thread->turn.start.ns)
		err = begin_turn(self, thread, seen->start_ns);
	end_wait(self, thread, record->ts);
	if (record->detail == AT_SWITCH_IN)
		return err;
	look.waiting = record->detail == AT_SWITCH_OUT;
	look.weight_ns = look.waiting ? 0 : seen->weight_ns;
	look.coroutine = seen->coroutine;
	look.root = seen->root;
	look.stack = stacks__take(self->stream, record);
	look.reason = seen->reason;
	look.collecting = seen->collecting;
	if (seen->holds_gil)
		note_holder(self, &record->who, &look);
	if (!thread->polling && is_of_interest(self, thread))
		add_look(thread, &look);
	return err;
}

static enum loop_signs read_signs(struct source_state *self, const struct who *who)
{
	const struct known_image *image = images__find(self->stream, who->image);

	if (!image || !image->python.interpreter)
		return 0;
	return (py_process__runs_asyncio(&image->python, who->tid) ? SIGN_ASYNCIO : 0) |
	       (who->tid == who->pid && py_process__uses_gevent(&image->python) ? SIGN_GEVENT : 0);
}

/* If the map is full the site's polls keep coming, and are judged each time. */
static struct loop judge_site(struct source_state *self, struct loop_thread *thread,
			      const struct poll_record *poll)
{
	struct loop loop =
		loop__polling(self->stream->catalog, stacks__take(self->stream, &poll->head),
			      poll->epoll && !poll->in_coroutine, &thread->turn.start.loop);
	struct hashmap_entry *known = hashmap__slot(&thread->sites, poll->site);
	u8 verdict = loop.kind ? POLL_SITE_LOOP : POLL_SITE_OTHER;

	if (known->value == verdict)
		return loop;
	known->value = verdict;
	bpf_map_update_elem(bpf_map__fd(self->programs->bpf->maps.poll_sites), &poll->site,
			    &verdict, BPF_ANY);
	if (loop.doubtful && read_signs(self, &thread->who) & SIGN_ASYNCIO)
		loop.doubtful = false;
	return loop;
}

static int enter_poll(struct source_state *self, struct loop_thread *thread, struct loop loop,
		      u64 now)
{
	struct turn_end end = { EDGE_POLL, now, loop };
	int err = end_turn(self, thread, end);

	thread->turn.start = end;
	thread->polling = true;
	return err;
}

static int leave_poll(struct source_state *self, struct loop_thread *thread,
		      const struct poll_record *poll)
{
	u64 now = poll->head.ts, ready_ns = MIN(poll->ready_ns, now);
	int err = begin_turn(self, thread, ready_ns);

	turn__add(&thread->turn, &(struct look){ ready_ns, now, now - ready_ns,
						 .stack = thread->turn.start.loop.stack,
						 .reason = WAIT_PREEMPTED, .waiting = true });
	return err;
}

static int decode_poll(struct source_state *self, const struct record *record, size_t size)
{
	const struct poll_record *poll = (const void *)record;
	struct loop_thread *thread = thread_of(self, record);
	struct turn_end *start = &thread->turn.start;
	struct loop loop = start->loop;

	end_wait(self, thread, record->ts);
	switch (record->detail) {
	case POLL_CREATED:
		loop = loop__created(self->stream->catalog, stacks__take(self->stream, record));
		if (loop.kind && !start->loop.kind) {
			clear_turn(thread);
			*start = (struct turn_end){ EDGE_NONE, record->ts, loop };
		}
		return 0;
	case POLL_AT_SITE:
		loop = judge_site(self, thread, poll);
		return loop.kind ? enter_poll(self, thread, loop, record->ts) : 0;
	case POLL_AGAIN:
		return enter_poll(self, thread, loop, record->ts);
	case POLL_OVER:
		return thread->polling ? leave_poll(self, thread, poll) : 0;
	default:
		return leave_poll(self, thread, poll);
	}
}

/* A thread that is asleep as the tracer attaches is either in its loop's poll, or may stall it. */
static void add_sleeper(struct source_state *self, struct loop_thread *thread,
			const struct initial_stack *found)
{
	s64 number = found->call.number;
	u8 class = (u64)number < NR_SYSCALLS ? self->programs->config.syscall[number].class : 0;
	struct look look = { found->read_ns, found->read_ns, .stack = found->stack,
			     .coroutine = found->coroutine, .waiting = true };

	thread->read_ns = found->read_ns;
	if (class == SYSCALL_EPOLL || class == SYSCALL_POLL || class == SYSCALL_RESTART)
		thread->polling =
			loop__polling(self->stream->catalog, found->stack,
				      class == SYSCALL_EPOLL && !found->coroutine, &(struct loop){})
				.kind;
	look.reason = initial_stack__reason(found, &self->programs->config);
	if (!thread->polling)
		add_look(thread, &look);
}

static int found(struct source_state *self, struct known_image *image)
{
	scoped(vec__release) initial_stack_list stacks = {};
	scoped(remote__close) struct remote remote = remote__open(&image->python);
	scoped(vec__release) py_thread_list threads = {};

	if (image->number < FIRST_ADOPTED_IMAGE || self->opts->target.command)
		return 0;
	threads__list(&remote, &threads);
	vec__for_each(&threads, each) {
		struct loop_thread *thread = source__thread(self, each->tid);

		if (thread->turn.start.edge || thread->turn.start.loop.kind)
			continue;
		thread->who = (struct who){ image->python.pid, each->tid, image->number };
		thread->turn.start.edge = EDGE_UNSEEN;
		thread->signs = read_signs(self, &thread->who);
	}
	initial_stacks__read(self->stream, image, &stacks);
	vec__for_each(&stacks, each) {
		struct loop_thread *thread = hashmap__get(&self->threads, each->tid);

		if (thread && thread->turn.start.edge == EDGE_UNSEEN && !thread->turn.looks.len)
			add_sleeper(self, thread, each);
	}
	return 0;
}

/* Reads the names of the tasks that look like stalling, while they still run. */
static int name_tasks(struct source_state *self, u64 now)
{
	hashmap__for_each(&self->threads, entry) {
		struct loop_thread *thread = entry->pointer;
		struct known_image *image = images__find(self->stream, thread->who.image);
		u64 coroutine =
			thread->turn.looks.len ? vec__last(&thread->turn.looks)->coroutine : 0;
		struct strbuf name = {};

		if (!coroutine || !image || !image->python.interpreter ||
		    now < thread->running_ns + shortest_stall(self->opts) / 8 ||
		    (thread->names.len && vec__last(&thread->names)->coroutine == coroutine))
			continue;
		if (!py_process__task_name(&image->python, thread->who.tid, &name))
			strbuf__free(&name);
		vec__push(&thread->names, (struct task_name){ coroutine, name.data, clock__now() });
	}
	return 0;
}

static int thread_ended(struct source_state *self, const struct record *record)
{
	struct loop_thread *thread = hashmap__get(&self->threads, record->who.tid);

	if (!thread)
		return 0;
	hashmap__for_each(&thread->sites, site)
		bpf_map_delete_elem(bpf_map__fd(self->programs->bpf->maps.poll_sites), &site->key);
	return end_turn(self, thread, (struct turn_end){ EDGE_NONE, .ns = record->ts });
}

/* A poll may be among what is missing. */
static int lost(struct source_state *self, const struct record *record)
{
	struct loop_thread *thread = thread_of(self, record);
	int err = cut_turn(self, thread);

	thread->turn.start.edge = thread->turn.start.edge ? EDGE_UNSEEN : EDGE_NONE;
	thread->turn.start.ns = record->ts;
	return err;
}

static int finish(struct source_state *self, u64 now)
{
	int err = 0;

	hashmap__for_each(&self->threads, entry) {
		struct loop_thread *thread = entry->pointer;
		struct turn *turn = &thread->turn;
		struct turn_end end = { EDGE_UNSEEN, .ns = now };

		if (!turn->looks.len)
			continue;
		if (read_signs(self, &thread->who) & SIGN_ASYNCIO)
			end.loop = turn->start.loop.kind
					   ? turn->start.loop
					   : loop__around(self->stream->catalog,
							  vec__last(&turn->looks)->stack,
							  SIGN_ASYNCIO);
		err = err ?: end_turn(self, thread, end);
	}
	return err;
}

static void keep_look(struct catalog *catalog, const struct look *look)
{
	catalog__keep_stack(catalog, look->stack);
	catalog__keep_stack(catalog, look->holder_stack);
}

static void keep(struct source_state *self)
{
	struct catalog *catalog = self->stream->catalog;

	hashmap__for_each(&self->threads, entry) {
		const struct turn *turn = &((struct loop_thread *)entry->pointer)->turn;

		catalog__keep_stack(catalog, turn->start.loop.stack);
		vec__for_each(&turn->looks, look)
			keep_look(catalog, look);
	}
	hashmap__for_each(&self->images, entry) {
		const struct gil_holders *holders = entry->pointer;

		keep_look(catalog, &holders->last.look);
		keep_look(catalog, &holders->sleeper.look);
	}
}

static bool choose(struct source_state *self, struct programs *programs)
{
	if (!(self->opts->extra_events & EXTRA_STALL))
		return false;
	programs->config.stalls = programs->switch_stacks = true;
	programs__expect(programs, TRAFFIC_BRISK);
	programs__tick_within(programs, shortest_stall(self->opts), TICKS_A_STALL);
	programs__pick(programs, on_poll);
	programs__pick(programs, on_poll_return);
	programs__pick(programs, on_turn_resumed);
	programs__pick(programs, on_waking);
	bpf_map__set_max_entries(programs->bpf->maps.poll_sites, MAX_POLL_SITES);
	return true;
}

const struct source stalls_source = {
	.choose = choose,
	.decode = { [RECORD_TURN_SEEN] = decode_seen, [RECORD_POLL] = decode_poll },
	.found = found,
	.thread_ended = thread_ended,
	.lost = lost,
	.tend = name_tasks,
	.finish = finish,
	.keep = keep,
	.thread = { sizeof(struct loop_thread), release_thread },
	.image = { sizeof(struct gil_holders) },
};
