// SPDX-License-Identifier: MIT
#include "attach/probes.h"

#include "attach/announce.h"
#include "attach/fallback.h"
#include "attach/patch.h"
#include "attach/sites.h"
#include "attach/stubs.h"
#include "base/clock.h"
#include "base/error.h"
#include "proc/proc.h"

/*
 * The kernel removes some twenty perf uprobes a second, and those that wait for it slow the others
 * at their sites. Beyond so many, a new process gets probes only if it lives for a while.
 */
#define MAX_BACKLOG 512
#define YOUTH_NS    (250 * NS_PER_MS)

/* With no probe on the loader, a new program is looked at again after 4, 16, 64 and 256 ms. */
#define FIRST_LOOK_NS (1 * NS_PER_MS)
#define LAST_LOOK_NS  (200 * NS_PER_MS)

/* The JIT is asked about after each quarter of a process's age, within these bounds. */
#define MIN_JIT_WAIT_NS (2 * NS_PER_MS)
#define MAX_JIT_WAIT_NS NS_PER_SEC

#define MISSED_START   "the process started before its probes were in place"
#define MISSED_LIBRARY "a library was loaded before its probes were in place"
#define CROWDED	       "processes came faster than the kernel could remove their probes"
#define JIT_CAME_ON    "the JIT came on"
#define THREAD_EXITED  "a thread exited, and the process's probes with it"

/*
 * From here on the probes of this generation count; with 0, none. What stubs have learnt while the
 * kernel did not listen is no good, so they are off meanwhile, and start anew.
 */
static int publish(struct tracee *tracee, u8 generation)
{
	struct tracer_bpf *bpf = tracee->all->programs->bpf;
	bool stubs_count = tracee->state.patch == PATCH_IN && generation && !tracee->state.lifted &&
			   !tracee->state.sampled;

	if (tracee->patching.salt && (!stubs_count || tracee->patching.gaps != tracee->state.gaps))
		stubs__switch(tracee, false);
	tracee->state.generation = generation;
	if (bpf_map_update_elem(bpf_map__fd(bpf->maps.images), &tracee->image, &tracee->state,
				BPF_ANY))
		return fail_errno("cannot track more than %d processes", MAX_PROCESSES);
	__atomic_fetch_add(&bpf->bss->epoch, 1, __ATOMIC_SEQ_CST);
	if (stubs_count && !tracee->patching.salt)
		stubs__switch(tracee, true);
	return 0;
}

static void note_unpatched(const struct tracee *tracee, int err)
{
	if (!err || err == -ESRCH)
		return;
	error__prefix("a process has call probes in place of --patch");
	announce__note(tracee, error__message());
}

/* Announces the current error as the reason, unless that is just that the process has gone. */
static int refuse(struct tracee *tracee, int err)
{
	cleanup(free) char *reason = error__with_remedy();

	tracee->refused = true;
	tracee->gone = err == -ESRCH;
	if (tracee->state.generation)
		publish(tracee, 0);
	tracee__detach(tracee);
	if (err != -ESRCH)
		announce__process(tracee, reason);
	return err;
}

static int attach_liftable(const struct binary *binary, struct tracee *tracee)
{
	int err = binary__attach(binary, tracee->probed ? PROBES_CALLS : PROBES_HINTS,
				 tracee->owner, &tracee->call_links);

	if (err || !tracee->probed || tracee->state.patch == PATCH_IN)
		return err;
	return binary__attach(binary, PROBES_OPCODES, tracee->owner, &tracee->opcode_links);
}

static int attach_to(const struct binary *binary, struct tracee *tracee)
{
	int err = binary__attach(binary, PROBES_EVENTS, tracee->owner, &tracee->other_links);

	if (err || tracee->state.lifted)
		return err;
	return attach_liftable(binary, tracee);
}

/* Its probes in the binaries from `first` on. */
static int attach(struct tracee *tracee, size_t first)
{
	struct process process;
	int err = 0;

	if (first == tracee->binaries.len || tracee->suspended)
		return 0;
	/* By now another process may have its pid. */
	if (!tracee__is_current(tracee, &process))
		return fail(-ESRCH, "process %u has gone", tracee->python.pid);
	for (size_t i = first; !err && i < tracee->binaries.len; i++)
		err = attach_to(tracee->binaries.items[i], tracee);
	return err;
}

/* All of its probes, as a new generation, which does not count until it is published. */
static int attach_anew(struct tracee *tracee, u32 thread)
{
	tracee->owner = (struct probe_owner){ tracee->python.pid, thread,
					      tracee->owner.generation % MAX_GENERATION + 1 };
	return attach(tracee, 0);
}

static void mark_gap(struct tracee *tracee, u64 since, const char *cause)
{
	announce__gap(tracee, since, cause);
	tracee->state.gaps++;
	tracee->state.gap_start_ns = since;
}

/* Has the new probes count, after a gap unless the process was held for them all along. */
static int publish_start(struct tracee *tracee, const struct start *start, const char *cause)
{
	u8 generation = tracee->suspended ? 0 : tracee->owner.generation;

	if (!start || holds__keep(tracee->all, start)) {
		int err = publish(tracee, generation);

		if (err || !start || holds__keep(tracee->all, start))
			return err;
	}
	mark_gap(tracee, start->ns, cause);
	return publish(tracee, generation);
}

/* The first probes of an image. */
static int attach_first(struct tracee *tracee, u32 thread)
{
	tracee->due_ns = 0;
	if (tracee->binaries.len &&
	    link_closer__backlog(tracee->all->binaries.link_closer) > MAX_BACKLOG) {
		tracee->suspended = true;
		tracee->due_ns = clock__now() + YOUTH_NS;
	}
	return attach_anew(tracee, thread);
}

/* Without this, each child's start is a gap. */
static void hold_children(struct tracee *tracee, struct binary *binary,
			  const struct mapping *mapping)
{
	const struct probe *site = binary__probe(binary, PROBES_FORK);

	if (!site || tracee->state.fork_site)
		return;
	if (binaries__hold_at(&tracee->all->binaries, binary))
		announce__note(tracee, error__message());
	if (binary->hold_links.len)
		tracee->state.fork_site = mapping->start - mapping->offset + site->offset;
}

static int add_binaries(struct tracee *tracee, const mapping_list *maps)
{
	struct binaries *binaries = &tracee->all->binaries;

	vec__for_each(maps, mapping) {
		struct binary *binary;
		bool known = false;
		int err = binaries__get(binaries, tracee->python.pid, mapping,
					tracee->python.interpreter, &binary);

		if (err == -ESRCH || err == -EMFILE)
			return err;
		if (err)
			announce__note(tracee, error__message());
		if (err || !binary)
			continue;
		vec__for_each(&tracee->binaries, other)
			known = known || *other == binary;
		if (known) {
			binaries__put(binaries, binary);
			continue;
		}
		vec__push(&tracee->binaries, binary);
		hold_children(tracee, binary, mapping);
		vec__for_each(&binary->shortfalls, text)
			announce__note(tracee, *text);
		if (tracee->probed && file_id__equal(mapping->id, tracee->python.interpreter->id))
			tracee->state.interpreter = binary->number;
	}
	tracee->state.wants_libraries = binaries->finder->wants_library(binaries->finder, NULL) ||
					sites__may_come(tracee->all->programs, &tracee->binaries);
	return 0;
}

/* An interpreter switches its JIT on at the end of its start, and its host may do so at any time.
 */
static void expect_jit(struct tracee *tracee, u64 now)
{
	if (tracee->python.interpreter->plan->has_jit && tracee->state.interpreter)
		tracee->jit_due_ns =
			now + MIN(MIN_JIT_WAIT_NS + (now - tracee->born_ns) / 4, MAX_JIT_WAIT_NS);
}

/* The gap ends the calls that are open. */
static void switch_to_samples(struct tracee *tracee)
{
	bool was_lifted = tracee->state.lifted;

	if (!was_lifted)
		probes__lift(tracee, JIT_CAME_ON);
	announce__process(tracee, NULL);
	if (was_lifted)
		publish(tracee, tracee->state.generation);
	else
		probes__resume(tracee);
}

void probes__check_jit(struct tracee *tracee, u64 now)
{
	tracee->jit_due_ns = 0;
	if (tracee->refused || !tracee->probed)
		return;
	if (!fallback__check_exact(tracee))
		expect_jit(tracee, now);
	else if (fallback__sample(tracee))
		refuse(tracee, -ENOTSUP);
	else
		switch_to_samples(tracee);
}

static int describe_image(struct tracee *tracee)
{
	const struct plan *plan = tracee->python.interpreter->plan;
	struct py_globals *globals = &tracee->state.globals;

	if (MAX(plan->layout.frame_previous, plan->layout.frame_code) / 8 >= FRAME_HEAD_WORDS)
		return fail(-ENOTSUP, "the frames of Python %s have an unknown shape",
			    plan->version.text);
	tracee->state.layout = plan->layout;
	tracee->state.bias = tracee->python.bias;
	*globals = plan->globals;
	globals->interp_head += tracee->python.bias;
	if (globals->tstate_current)
		globals->tstate_current += tracee->python.bias;
	if (globals->gil)
		globals->gil += tracee->python.bias;
	if (globals->collecting)
		globals->collecting += tracee->python.bias;
	return 0;
}

static int choose_method(struct tracee *tracee)
{
	struct probe_finder *finder = tracee->all->binaries.finder;
	bool exact = tracee->all->opts->call_mode == CALLS_EXACT;

	if (!exact && !finder->wants_calls(finder, tracee->python.interpreter->plan))
		return 0;
	tracee->probed = !fallback__check_exact(tracee);
	return exact && !tracee->probed ? fallback__sample(tracee) : 0;
}

/* In 3.6 the GIL is some variables among all the others, too many to search for musl's waiters. */
static void note_hidden_gil(const struct tracee *tracee, const mapping_list *maps)
{
	const struct py_version *version = &tracee->python.interpreter->plan->version;
	bool on_musl = false;

	vec__for_each(maps, mapping)
		on_musl |= sites__is_musl(mapping->path);
	if (on_musl && version->major == 3 && version->minor == 6)
		announce__note(
			tracee,
			"in Python 3.6 on musl, waits for the GIL count as waits for a lock");
}

static int arm(struct tracee *tracee, const mapping_list *maps, const struct start *start)
{
	struct tracees *all = tracee->all;
	int err = describe_image(tracee) ?: choose_method(tracee);

	if (!err && all->programs->uprobes)
		err = add_binaries(tracee, maps);
	if (!err && tracee->probed && all->programs->config.patch)
		note_unpatched(tracee, patch__prepare(tracee));
	err = err ?: attach_first(tracee, proc__live_thread(tracee->python.pid));
	if (err)
		return err;

	if (!start && !tracee->state.sampled)
		tracee->state.found_ns = clock__now();
	expect_jit(tracee, clock__now());
	announce__process(tracee, NULL);
	note_hidden_gil(tracee, maps);
	err = publish_start(tracee, all->opts->call_mode == CALLS_SAMPLED ? NULL : start,
			    MISSED_START);
	if (tracee->suspended)
		probes__suspend(tracee, CROWDED);
	return err;
}

static int add_libraries(struct tracee *tracee, const mapping_list *maps, const struct start *start)
{
	size_t known = tracee->binaries.len;
	size_t links = tracee->call_links.len + tracee->other_links.len;
	int err = tracee->state.wants_libraries ? add_binaries(tracee, maps) : 0;

	if (err || known == tracee->binaries.len)
		return err;
	err = attach(tracee, known);
	if (links == tracee->call_links.len + tracee->other_links.len)
		start = NULL;
	return err ?: publish_start(tracee, start, MISSED_LIBRARY);
}

static void found_nothing(struct tracee *tracee, const struct start *start)
{
	u64 age = MAX(clock__now() - tracee->born_ns, FIRST_LOOK_NS);
	const struct config *config = &tracee->all->programs->config;

	if (!tracee->examined && config->scope == SCOPE_TREE)
		announce__change(tracee, MESSAGE_EXAMINED, NULL);
	tracee->examined = true;
	if (!config->holds && start && age < LAST_LOOK_NS)
		tracee->due_ns = tracee->born_ns + 4 * age;
}

int probes__examine(struct tracee *tracee, const struct start *start)
{
	scoped(maps__free) mapping_list maps = {};
	u32 pid = tracee->python.pid;
	int err;

	if (tracee->refused)
		return 0;
	err = maps__read(pid, &maps);
	if (!err && tracee->python.interpreter) {
		err = add_libraries(tracee, &maps, start);
	} else if (!err) {
		err = interpreter_cache__find_in(tracee->all->interpreters, pid, &maps,
						 &tracee->python);
		tracee->python.pid = pid;
		if (err == -ENOEXEC && !maps.len)
			return fail(-ESRCH, "process %u has gone", pid);
		if (err == -ENOEXEC) {
			found_nothing(tracee, start);
			return err;
		}
		err = err ?: arm(tracee, &maps, start);
	}
	return err ? refuse(tracee, err) : 0;
}

void probes__after_fork(struct tracee *parent, struct tracee *child, const struct start *start)
{
	int images = bpf_map__fd(parent->all->programs->bpf->maps.images);
	int err;

	child->refused = parent->refused && !parent->gone;
	if (!parent->python.interpreter || child->refused)
		return;

	/* The parent was forking while it was examined. */
	if (bpf_map_lookup_elem(images, &child->image, &child->state)) {
		probes__examine(child, start);
		return;
	}
	child->python.interpreter = interpreter__get(parent->python.interpreter);
	child->python.bias = parent->python.bias;
	child->probed = parent->probed;
	/* Its parent may have come to be sampled since the fork. */
	child->state.sampled = parent->state.sampled;
	expect_jit(child, clock__now());
	vec__for_each(&parent->binaries, binary) {
		(*binary)->users++;
		vec__push(&child->binaries, *binary);
	}
	if (!child->binaries.len)
		return;
	note_unpatched(child, patch__inherit(child, parent));
	err = attach_first(child, child->python.pid) ?: publish_start(child, start, MISSED_START);
	if (err && !holds__keep(child->all, start))
		announce__gap(child, start->ns, MISSED_START);
	if (err)
		refuse(child, err);
	else if (child->suspended)
		probes__suspend(child, CROWDED);
}

/*
 * Whenever a probe is removed, the kernel clears its site in every process that nobody asked for.
 * So this adds probes that never count, and removes them. A perf uprobe clears its site when it is
 * hit.
 */
void probes__shed_child(struct tracee *parent)
{
	struct probe_owner owner = { .pid = parent->owner.pid, .thread = parent->owner.pid };
	link_list links = {};

	if (parent->refused || !parent->all->programs->multi_links)
		return;
	vec__for_each(&parent->binaries, binary) {
		binary__attach(*binary, parent->probed ? PROBES_CALLS : PROBES_HINTS, owner,
			       &links);
		binary__attach(*binary, PROBES_OPCODES, owner, &links);
		binary__attach(*binary, PROBES_EVENTS, owner, &links);
	}
	link_closer__add(parent->all->binaries.link_closer, &links);
}

void probes__lose_thread(struct tracee *tracee, u32 tid, u64 when)
{
	struct link_closer *closer = tracee->all->binaries.link_closer;
	link_list call_links = tracee->call_links, other_links = tracee->other_links;
	link_list opcode_links = tracee->opcode_links;
	int err;

	if (tid != tracee->owner.thread || !(call_links.len + other_links.len))
		return;
	tracee->call_links = tracee->opcode_links = tracee->other_links = (link_list){};
	err = attach_anew(tracee, proc__live_thread(tracee->python.pid));

	/* A multi link goes on working until some probe is removed; a perf uprobe stops at once. */
	if (!tracee->all->programs->multi_links || link_closer__worked_since(closer, when))
		mark_gap(tracee, when, THREAD_EXITED);
	err = err ?: publish(tracee, tracee->owner.generation);
	link_closer__add(closer, &opcode_links);
	link_closer__add(closer, &call_links);
	link_closer__add(closer, &other_links);
	if (err)
		refuse(tracee, err);
}

void probes__lift(struct tracee *tracee, const char *cause)
{
	if (!tracee->state.lifted) {
		tracee->state.lifted = true;
		tracee->state.gaps++;
		tracee->state.gap_start_ns = clock__now();
	}
	publish(tracee, tracee->suspended ? 0 : tracee->state.generation);
	announce__change(tracee, MESSAGE_LIFTED, cause);
	watchpoints__lift(&tracee->all->programs->watchpoints, tracee->image, true);
	tracee__detach_calls(tracee);
}

void probes__suspend(struct tracee *tracee, const char *cause)
{
	if (tracee->refused || !tracee->binaries.len)
		return;
	tracee->suspended = true;
	tracee->spending.resume_ns = 0;
	probes__lift(tracee, cause);
	tracee__detach(tracee);
}

static int attach_calls(struct tracee *tracee)
{
	int err = 0;

	vec__for_each(&tracee->binaries, binary)
		err = err ?: attach_liftable(*binary, tracee);
	return err;
}

void probes__resume(struct tracee *tracee)
{
	int err;

	if (tracee->refused || !tracee->state.lifted)
		return;
	tracee->state.lifted = false;
	if (tracee->suspended) {
		tracee->suspended = false;
		err = attach_anew(tracee, proc__live_thread(tracee->python.pid));
	} else {
		err = attach_calls(tracee);
	}
	if (err) {
		tracee->state.lifted = true;
		refuse(tracee, err);
		return;
	}

	/* Names that a stack walk learnt meanwhile were not guarded either. */
	tracee->state.gaps++;
	watchpoints__lift(&tracee->all->programs->watchpoints, tracee->image, false);
	announce__change(tracee, MESSAGE_RESUMED, NULL);
	publish(tracee, tracee->owner.generation);
}

void probes__add_calls(struct tracee *tracee)
{
	int err;

	if (!tracee->python.interpreter || tracee->refused || tracee->probed)
		return;
	tracee->probed = true;
	vec__for_each(&tracee->binaries, binary)
		if (binary__probe(*binary, PROBES_CALLS))
			tracee->state.interpreter = (*binary)->number;
	tracee->state.gaps++;
	tracee__detach_calls(tracee);
	err = fallback__check_exact(tracee) ?: tracee->state.lifted ? 0 : attach_calls(tracee);
	if (err)
		refuse(tracee, err);
	else
		publish_start(tracee, NULL, NULL);
	expect_jit(tracee, clock__now());
}

void probes__advance_patch(struct tracee *tracee, const struct notification *notification)
{
	u8 stage = tracee->state.patch;
	int err = stage ? patch__advance(tracee, notification) : 0;
	bool needs_opcodes = err && stage == PATCH_IN && !tracee->state.lifted;

	note_unpatched(tracee, err);
	if (needs_opcodes)
		probes__lift(tracee, "the stubs were replaced by call probes");
	if (err)
		tracee->state.patch = PATCH_NONE;
	if (tracee->state.patch != stage)
		publish(tracee, tracee->state.generation);
	if (needs_opcodes)
		probes__resume(tracee);
	if (tracee->state.patch == PATCH_IN)
		link_closer__add(tracee->all->binaries.link_closer, &tracee->opcode_links);
}

void probes__tend(struct tracee *tracee)
{
	tracee->due_ns = 0;
	if (tracee->suspended)
		probes__resume(tracee);
	else if (!tracee->python.interpreter)
		probes__examine(tracee, &(struct start){ .ns = tracee->born_ns });
}
