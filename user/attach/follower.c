// SPDX-License-Identifier: MIT
#include "attach/follower.h"

#include <poll.h>
#include <sys/eventfd.h>
#include <sys/resource.h>

#include "attach/adopt.h"
#include "attach/announce.h"
#include "attach/budget.h"
#include "attach/patch.h"
#include "attach/probes.h"
#include "base/alloc.h"
#include "base/clock.h"
#include "base/job_control.h"
#include "base/threading.h"
#include "kernel/cycles.h"
#include "kernel/preempter.h"
#include "kernel/timers.h"
#include "notification.h"
#include "proc/launch.h"
#include "proc/signals.h"

/* How long the ready line waits for a launched command to turn out to be Python. */
#define LAUNCH_PATIENCE_NS (500 * NS_PER_MS)

/* How often to look for exits whose notification was lost. */
#define AUDIT_NS NS_PER_SEC

/* From the main thread. They are granted in order. */
struct request {
	u32 image;  /* is to have call probes */
	u32 ticket; /* is to be released */
	bool ready; /* may be said */
};

struct follower {
	struct tracees tracees;
	struct adoption adoption;
	struct ring_buffer *notifications;
	struct preempter *preempter;
	pthread_t thread;
	bool running;
	int wake_fd, job_control_fd;

	u64 started_ns, audit_ns, cycles_ns;
	u64 notifications_lost;
	bool named_python, audited;

	pthread_mutex_t lock; /* for `requests` */
	VEC(struct request) requests;
	bool hushed;
	_Atomic bool stopping;
	bool end_was_due;
	_Atomic u64 gave_up_ns;
	_Atomic u64 adopted_ns;
	_Atomic u64 ready_ns;
	_Atomic size_t alive;
};

static void forget(struct follower *follower, u32 image)
{
	struct tracee *tracee = hashmap__get(&follower->tracees.by_image, image);
	const struct programs *programs = follower->tracees.programs;

	bpf_map_delete_elem(bpf_map__fd(programs->bpf->maps.images), &image);
	if (!tracee)
		return;
	announce__change(tracee, MESSAGE_GONE, NULL);
	tracee__free(tracee);
}

static void examine(struct tracee *tracee, const struct start *start)
{
	struct process process;

	if (tracee__is_current(tracee, &process))
		probes__examine(tracee, start);
}

/* If its loader was probed before the exec, the process will stop by. Otherwise, hurry. */
static void on_exec(struct tracee *tracee)
{
	u64 since = binaries__probe_loader_of(&tracee->all->binaries, tracee->python.pid);
	struct process process;

	if (since && since < tracee->born_ns)
		return;
	if (tracee__is_current(tracee, &process) && !(process.code_pages && since))
		probes__examine(tracee, &(struct start){ .ns = tracee->born_ns });
}

static void act_on(struct follower *follower, const struct notification *notification)
{
	struct tracees *tracees = &follower->tracees;
	struct tracee *tracee = hashmap__get(&tracees->by_image, notification->who.image);
	struct tracee *parent = hashmap__get(&tracees->by_image, notification->related);
	struct start start = { notification->ts, notification->ticket };
	bool is_new = !tracee;

	if (notification->kind == NOTIFICATION_EXITED) {
		forget(follower, notification->who.image);
		return;
	}
	if (!notification->who.image) {
		if (parent && notification->kind == NOTIFICATION_FORKED)
			probes__shed_child(parent);
		return;
	}
	/* A thread's last notification can come after that of the thread which ended the process.
	 */
	if (is_new && (notification->kind >= NOTIFICATION_COST ||
		       notification->kind == NOTIFICATION_THREAD_EXITED))
		return;
	if (is_new)
		tracee = tracee__new(tracees, notification->who.pid, notification->who.image,
				     notification->ts);

	switch (notification->kind) {
	case NOTIFICATION_FORKED:
		if (is_new && parent)
			probes__after_fork(parent, tracee, &start);
		break;
	case NOTIFICATION_EXECED:
		if (is_new && parent)
			tracee->owner.generation = parent->owner.generation;
		forget(follower, notification->related);
		if (is_new)
			on_exec(tracee);
		break;
	case NOTIFICATION_MAPPED:
		examine(tracee, &start);
		break;
	case NOTIFICATION_THREAD_EXITED:
		probes__lose_thread(tracee, notification->who.tid, notification->ts);
		break;
	case NOTIFICATION_COST:
		budget__charge(tracee, &notification->cost);
		break;
	case NOTIFICATION_VFORKED:
		break;
	default:
		probes__advance_patch(tracee, notification);
		break;
	}
}

static void say_if_ready(struct follower *follower, u64 now)
{
	const struct capture_opts *opts = follower->tracees.opts;
	bool python;

	if (follower->named_python || follower->adoption.waiting.items)
		return;
	if (!follower->adopted_ns)
		follower->adopted_ns = now;
	if (follower->hushed)
		return;
	python = announce__has_python(&follower->tracees);
	if (!python && (follower->ready_ns ||
			(opts->target.command && now - follower->started_ns < LAUNCH_PATIENCE_NS)))
		return;
	if (!opts->quiet)
		announce__ready(&follower->tracees, follower->ready_ns ? "tracing" : "ready");
	follower->named_python = python;
	if (!follower->ready_ns)
		follower->ready_ns = now;
}

static int on_notification(void *context, void *data, size_t size)
{
	struct follower *follower = context;
	const struct notification *notification = data;

	act_on(follower, notification);
	if (notification->kind == NOTIFICATION_MAPPED)
		say_if_ready(follower, clock__now());
	holds__release(&follower->tracees, notification->ticket);
	return follower->stopping || job_control__stop_is_due() ? -EINTR : 0;
}

static void audit(struct follower *follower)
{
	u64 lost = follower->tracees.programs->bpf->bss->counters[COUNT_NOTIFICATION_LOST];
	scoped(vec__release) VEC(u32) gone = {};
	struct process process;

	hashmap__for_each(&follower->tracees.by_image, entry) {
		const struct tracee *tracee = entry->pointer;

		/* One that was adopted may have been past the exit tracepoint already. */
		if (lost != follower->notifications_lost
			    ? !tracee__is_current(tracee, &process)
			    : tracee->image >= FIRST_ADOPTED_IMAGE && !follower->audited &&
				      !adopt__is_alive(tracee->python.pid))
			vec__push(&gone, tracee->image);
	}
	vec__for_each(&gone, image)
		forget(follower, *image);
	follower->notifications_lost = lost;
	follower->audited = follower->ready_ns;
}

/* The main thread sees to the end, unless a reader that has stalled keeps it in a write. */
static void give_up_if_overdue(struct follower *follower, u64 now)
{
	u64 duration = follower->tracees.opts->duration_ns;
	bool due = signals__end_is_pending() ||
		   (duration && follower->ready_ns && now > follower->ready_ns + duration);

	if (due && follower->end_was_due) {
		follower->tracees.programs->bpf->bss->stopped = true;
		follower->gave_up_ns = now;
	}
	follower->end_was_due = due;
}

/* Does one piece of what is due, so that no notification waits long. Returns when the next is due.
 */
static u64 tend(struct follower *follower, u64 now)
{
	u64 next = follower->ready_ns ? follower->audit_ns : now + 10 * NS_PER_MS;

	if (follower->tracees.programs->config.batches) {
		if (now >= follower->cycles_ns) {
			cycles__update(follower->tracees.programs);
			follower->cycles_ns = now + CYCLES_UPDATE_NS;
		}
		next = MIN(next, follower->cycles_ns);
	}
	if (follower->adoption.waiting.items) {
		if (!adopt__next(&follower->adoption))
			vec__free(&follower->adoption.waiting);
		return now;
	}
	hashmap__for_each(&follower->tracees.by_image, entry) {
		struct tracee *tracee = entry->pointer;

		if (tracee->due_ns && tracee->due_ns <= now) {
			probes__tend(tracee);
			return now;
		}
		if (tracee->spending.resume_ns && tracee->spending.resume_ns <= now) {
			budget__resume(tracee);
			return now;
		}
		if (tracee->jit_due_ns && tracee->jit_due_ns <= now) {
			probes__check_jit(tracee, now);
			return now;
		}
		next = MIN(next, tracee->due_ns ?: UINT64_MAX);
		next = MIN(next, tracee->jit_due_ns ?: UINT64_MAX);
		next = MIN(next, tracee->spending.resume_ns ?: UINT64_MAX);
	}
	if (now >= follower->audit_ns) {
		audit(follower);
		give_up_if_overdue(follower, now);
		follower->audit_ns = now + AUDIT_NS;
	}
	return next;
}

static void grant_requests(struct follower *follower)
{
	typeof(follower->requests) requests;
	eventfd_t count;

	eventfd_read(follower->wake_fd, &count);
	pthread_mutex_lock(&follower->lock);
	requests = follower->requests;
	follower->requests = (typeof(requests)){};
	pthread_mutex_unlock(&follower->lock);
	vec__for_each(&requests, request) {
		struct tracee *tracee = hashmap__get(&follower->tracees.by_image, request->image);

		if (tracee)
			probes__add_calls(tracee);
		holds__release(&follower->tracees, request->ticket);
		follower->hushed &= !request->ready;
	}
	vec__free(&requests);
}

/* Nobody would read what the probes see while the tracer is stopped, so nobody is to pay for it. */
static void sit_out_stop(struct tracees *tracees)
{
	tracees->programs->bpf->bss->tracer_away = true;
	hashmap__for_each(&tracees->by_image, entry)
		probes__suspend(entry->pointer, "the tracer was stopped");
	binaries__lift_holds(&tracees->binaries);
	link_closer__wait(tracees->binaries.link_closer);

	job_control__stop();

	binaries__resume_holds(&tracees->binaries);
	tracees->programs->bpf->bss->tracer_away = false;
	tracees->continued_ns = clock__now();
	hashmap__for_each(&tracees->by_image, entry) {
		struct tracee *tracee = entry->pointer;

		/* It may have mapped libraries meanwhile, or an interpreter. */
		if (tracees->programs->config.holds)
			examine(tracee, &(struct start){ .ns = tracee->born_ns });
		probes__resume(tracee);
	}
}

/* Held processes spin, and would starve a thread of ordinary priority. Neither way is required. */
static void raise_priority(void)
{
	struct sched_param lowest = { .sched_priority = 1 };

	if (sched_setscheduler(0, SCHED_FIFO, &lowest))
		setpriority(PRIO_PROCESS, gettid(), PRIO_MIN);
}

/* Somebody may be held until this is done. Returns when more is due. */
static u64 work(struct follower *follower)
{
	struct tracees *tracees = &follower->tracees;
	u64 next;

	link_closer__pause(tracees->binaries.link_closer, true);
	preempter__switch(follower->preempter, true);
	ring_buffer__consume(follower->notifications);
	tracees->programs->bpf->bss->tracer_away = false;
	grant_requests(follower);
	next = tend(follower, clock__now());
	preempter__switch(follower->preempter, false);
	link_closer__pause(tracees->binaries.link_closer, false);
	return next;
}

static void *follow(void *arg)
{
	struct follower *follower = arg;
	struct tracees *tracees = &follower->tracees;
	struct pollfd inputs[] = {
		{ .fd = ring_buffer__epoll_fd(follower->notifications), .events = POLLIN },
		{ .fd = follower->wake_fd, .events = POLLIN },
		{ .fd = follower->job_control_fd, .events = POLLIN },
	};

	if (tracees->programs->config.holds) {
		raise_priority();
		follower->preempter =
			preempter__new(tracees->programs->bpf->bss->held_on_cpu, MAX_HOLDING_CPUS);
	}
	while (!follower->stopping && !follower->gave_up_ns) {
		u64 now, next;

		if (job_control__stop_is_due())
			sit_out_stop(tracees);
		next = work(follower);
		now = clock__now();
		say_if_ready(follower, now);
		if (tracees->programs->config.scope == SCOPE_TREE &&
		    !follower->adoption.waiting.items)
			follower->alive = tracees->by_image.len;
		if (next > now && !follower->stopping && !follower->gave_up_ns)
			poll(inputs, ARRAY_SIZE(inputs), (int)howmany(next - now, NS_PER_MS));
	}
	preempter__free(take(follower->preempter));
	if (follower->gave_up_ns)
		follower__detach(follower);
	job_control__end();
	return NULL;
}

static int start(struct follower *follower, const struct launch *launch)
{
	struct tracer_bpf *bpf = follower->tracees.programs->bpf;
	int err;

	follower->wake_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
	if (follower->wake_fd >= 0)
		follower->notifications = ring_buffer__new(bpf_map__fd(bpf->maps.notifications),
							   on_notification, follower, NULL);
	if (!follower->notifications)
		return fail_errno("cannot listen for new processes");

	if (launch)
		err = adopt__launched(&follower->adoption, launch__pid(launch),
				      launch__path(launch));
	else
		err = adopt__roots(&follower->adoption) ?: adopt__list(&follower->adoption);
	follower->started_ns = clock__now();
	follower->audit_ns = follower->started_ns + AUDIT_NS;
	if (err)
		return err;
	follower->job_control_fd = job_control__begin();
	if (follower->job_control_fd < 0)
		return follower->job_control_fd;
	err = thread__start(&follower->thread, "follower", follow, follower);
	follower->running = !err;
	if (err)
		job_control__end();
	return err;
}

int follower__start(const struct capture_opts *opts, struct programs *programs,
		    struct probe_finder *finder, struct interpreter_cache *interpreters,
		    struct mailbox *mailbox, const struct launch *launch,
		    struct follower **follower)
{
	struct follower *new = xnew(struct follower);
	int err;

	new->tracees = (struct tracees){
		.opts = opts,
		.programs = programs,
		.mailbox = mailbox,
		.interpreters = interpreters,
		.binaries = { programs, finder,
			      .link_closer = link_closer__new(programs->multi_links) },
	};
	new->adoption.tracees = &new->tracees;
	new->alive = 1;
	new->hushed = (opts->watch || opts->extra_events & EXTRA_GROWTH) && !launch;
	pthread_mutex_init(&new->lock, NULL);
	err = start(new, launch);
	if (err)
		follower__free(take(new));
	*follower = new;
	return err;
}

u64 follower__ready_ns(const struct follower *follower)
{
	return follower->ready_ns;
}

size_t follower__alive(const struct follower *follower)
{
	return follower->alive;
}

double follower__overhead(const struct follower *follower)
{
	return budget__overhead(&follower->tracees.budget);
}

struct slowed follower__slowed(const struct follower *follower)
{
	return follower->tracees.budget.slowed;
}

static void ask(struct follower *follower, struct request request)
{
	pthread_mutex_lock(&follower->lock);
	vec__push(&follower->requests, request);
	pthread_mutex_unlock(&follower->lock);
	eventfd_write(follower->wake_fd, 1);
}

void follower__probe_calls(struct follower *follower, u32 image)
{
	ask(follower, (struct request){ .image = image });
}

void follower__release(struct follower *follower, u32 ticket)
{
	ask(follower, (struct request){ .ticket = ticket });
}

void follower__say_ready(struct follower *follower, u64 seen_ns)
{
	if (follower->adopted_ns && follower->adopted_ns <= seen_ns && !follower->ready_ns)
		ask(follower, (struct request){ .ready = true });
}

u64 follower__stop(struct follower *follower)
{
	u64 now = clock__now();

	follower->tracees.programs->bpf->bss->stopped = true;
	if (follower->running) {
		follower->stopping = true;
		eventfd_write(follower->wake_fd, 1);
		pthread_join(follower->thread, NULL);
		follower->running = false;
	}
	return follower->gave_up_ns ?: now;
}

void follower__detach(struct follower *follower)
{
	struct tracees *tracees = &follower->tracees;
	scoped(vec__release) VEC(struct tracee *) left = {};

	hashmap__for_each(&tracees->by_image, entry)
		vec__push(&left, entry->pointer);
	vec__for_each(&left, tracee) {
		patch__remove(*tracee);
		tracee__free(*tracee);
	}
	hashmap__drop(&tracees->by_image);
	binaries__free(&tracees->binaries);
	timers__free(take(tracees->fallback_timers));
}

void follower__free(struct follower *follower)
{
	struct tracees *tracees = &follower->tracees;

	follower__stop(follower);
	follower__detach(follower);
	link_closer__free(tracees->binaries.link_closer);
	vec__free(&follower->adoption.waiting);
	vec__free(&follower->requests);
	ring_buffer__free(follower->notifications);
	close_guard(&follower->wake_fd);
	free(follower);
}
