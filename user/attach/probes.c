// SPDX-License-Identifier: MIT
#include "attach/probes.h"

#include "attach/announce.h"
#include "attach/sites.h"
#include "base/alloc.h"
#include "base/clock.h"
#include "base/error.h"
#include "proc/proc.h"
#include "python/live/live.h"

/* A child that lives this long gets probes of its own. */
#define YOUTH_NS (250 * NS_PER_MS)

/* A bridge outlasts its last use by this long, since forks come in runs. */
#define LINGER_NS (250 * NS_PER_MS)

/* A fork that was announced this long ago has failed. */
#define SLOWEST_FORK_NS (5 * NS_PER_SEC)

/* With no probe on the loader, a new program is looked at again after 4, 16, 64 and 256 ms. */
#define FIRST_LOOK_NS (1 * NS_PER_MS)
#define LAST_LOOK_NS  (200 * NS_PER_MS)

/* The JIT is asked about after each quarter of a process's age, within these bounds. */
#define MIN_JIT_WAIT_NS (2 * NS_PER_MS)
#define MAX_JIT_WAIT_NS NS_PER_SEC

#define MISSED_START "the process started before its probes were in place"

static int publish(struct tracee *tracee, u8 lanes)
{
	struct tracer_bpf *bpf = tracee->all->programs->bpf;

	tracee->state.lanes = lanes;
	if (bpf_map_update_elem(bpf_map__fd(bpf->maps.images), &tracee->image, &tracee->state,
				BPF_ANY))
		return fail_errno("cannot track more than %d processes", MAX_PROCESSES);
	__atomic_fetch_add(&bpf->bss->epoch, 1, __ATOMIC_SEQ_CST);
	return 0;
}

/* Announces the current error as the reason, unless that is just that the process has gone. */
static int refuse(struct tracee *tracee, int err)
{
	cleanup(free) char *reason = error__with_remedy();

	tracee->refused = true;
	tracee->on_bridge = false;
	if (tracee->state.lanes)
		publish(tracee, 0);
	tracee__detach(tracee);
	if (err != -ESRCH)
		announce__process(tracee, reason);
	return err;
}

/* Its own probes, in the binaries from `first` on. */
static int attach(struct tracee *tracee, size_t first)
{
	u32 pid = tracee->python.pid;
	int err = 0;

	for (size_t i = first; !err && i < tracee->binaries.len; i++) {
		const struct binary *binary = tracee->binaries.items[i];

		err = binary__attach(binary, PROBES_FORK, pid, &tracee->other_links)
			      ?: binary__attach(binary, PROBES_EVENTS, pid, &tracee->other_links);
		if (!err && !tracee->state.lifted)
			err = binary__attach(binary, PROBES_CALLS, pid, &tracee->call_links);
	}
	return err;
}

static int bridge(struct tracee *tracee, u64 now)
{
	tracee->due_ns = tracee->due_ns ?: now + YOUTH_NS;
	vec__for_each(&tracee->binaries, binary) {
		int err = binaries__bridge(&tracee->all->binaries, *binary,
					   MAX(now, tracee->due_ns) + LINGER_NS);

		if (err)
			return err;
	}
	return 0;
}

/* When the last of its bridges went up; UINT64_MAX if one is down. */
static u64 bridged_since(const struct tracee *tracee)
{
	u64 since = 0;

	vec__for_each(&tracee->binaries, binary)
		since = MAX(since, (*binary)->bridged_since ?: UINT64_MAX);
	return since;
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
		vec__for_each(&binary->shortfalls, text)
			announce__note(tracee, *text);
		if (tracee->all->programs->config.exact &&
		    file_id__equal(mapping->id, tracee->python.interpreter->id))
			tracee->state.interpreter = binary->number;
	}
	tracee->state.wants_libraries = binaries->finder->wants_library(binaries->finder, NULL) ||
					sites__may_come(tracee->all->programs, &tracee->binaries);
	return 0;
}

static int check_exact(const struct tracee *tracee)
{
	const struct plan *plan = tracee->python.interpreter->plan;
	enum probe_source source = tracee->all->opts->source;

	if (!source)
		source = py_version__since(&plan->version, 11) ? SOURCE_OPCODES : SOURCE_EVAL_LOOP;
	if (!plan->source)
		error__set("Python %s has no sites for call probes: %s", plan->version.text,
			   plan->rejected[source] ?: "none were found");
	else if (py_process__jit_enabled(&tracee->python))
		error__set("Python %s runs with its JIT on, and compiled code passes no call probe",
			   plan->version.text);
	else
		return 0;
	error__remedy(plan->source ? "use --sample, or start it with PYTHON_JIT=0"
				   : "use --sample");
	return -ENOTSUP;
}

/* An interpreter switches its JIT on at the end of its start, and its host may do so at any time.
 */
static void expect_jit(struct tracee *tracee, u64 now)
{
	if (tracee->python.interpreter->plan->has_jit && tracee->state.interpreter)
		tracee->jit_due_ns =
			now + MIN(MIN_JIT_WAIT_NS + (now - tracee->born_ns) / 4, MAX_JIT_WAIT_NS);
}

void probes__check_jit(struct tracee *tracee, u64 now)
{
	tracee->jit_due_ns = 0;
	if (tracee->refused || !tracee->probed)
		return;
	if (check_exact(tracee))
		refuse(tracee, -ENOTSUP);
	else
		expect_jit(tracee, now);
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
	return tracee->all->opts->call_mode == CALLS_EXACT ? check_exact(tracee) : 0;
}

static int arm(struct tracee *tracee, const mapping_list *maps, enum moment moment)
{
	struct tracees *all = tracee->all;
	u64 now = clock__now();
	bool crowd = moment == MOMENT_HELD && now - all->last_start_ns < LINGER_NS;
	int err = describe_image(tracee);

	tracee->probed = all->programs->uprobes ||
			 (all->binaries.finder->wants_calls(all->binaries.finder,
							    tracee->python.interpreter->plan) &&
			  !check_exact(tracee));
	if (!err && tracee->probed)
		err = add_binaries(tracee, maps);
	if (err)
		return err;

	/* One bridge serves a crowd of new processes sooner than probes for each. */
	tracee->due_ns = 0;
	tracee->leaderless = proc__live_thread(tracee->python.pid) != tracee->python.pid;
	tracee->on_bridge = tracee->binaries.len && (crowd || tracee->leaderless);
	err = tracee->on_bridge ? bridge(tracee, now) : attach(tracee, 0);
	if (err)
		return err;
	if (moment == MOMENT_HELD)
		all->last_start_ns = clock__now();

	expect_jit(tracee, now);
	announce__process(tracee, NULL);
	if (moment == MOMENT_TOO_LATE && all->opts->call_mode != CALLS_SAMPLED)
		announce__gap(tracee, tracee->born_ns, MISSED_START);
	return publish(tracee, LANE_OWN | (tracee->on_bridge ? LANE_BRIDGE : 0));
}

static int add_libraries(struct tracee *tracee, const mapping_list *maps)
{
	size_t known = tracee->binaries.len;
	int err = tracee->state.wants_libraries ? add_binaries(tracee, maps) : 0;

	if (err || known == tracee->binaries.len)
		return err;
	err = tracee->on_bridge ? bridge(tracee, clock__now()) : attach(tracee, known);
	return err ?: publish(tracee, tracee->state.lanes);
}

static void found_nothing(struct tracee *tracee, enum moment moment)
{
	u64 age = MAX(clock__now() - tracee->born_ns, FIRST_LOOK_NS);
	const struct config *config = &tracee->all->programs->config;

	if (!tracee->examined && config->scope == SCOPE_TREE)
		announce__examined(tracee);
	tracee->examined = true;
	if (!config->holds && moment == MOMENT_TOO_LATE && age < LAST_LOOK_NS)
		tracee->due_ns = tracee->born_ns + 4 * age;
}

int probes__examine(struct tracee *tracee, enum moment moment)
{
	scoped(maps__free) mapping_list maps = {};
	u32 pid = tracee->python.pid;
	int err;

	if (tracee->refused)
		return 0;
	err = maps__read(pid, &maps);
	if (!err && tracee->python.interpreter) {
		err = add_libraries(tracee, &maps);
	} else if (!err) {
		err = interpreter_cache__find_in(tracee->all->interpreters, pid, &maps,
						 &tracee->python);
		tracee->python.pid = pid;
		if (err == -ENOEXEC) {
			found_nothing(tracee, moment);
			return err;
		}
		err = err ?: arm(tracee, &maps, moment);
	}
	return err ? refuse(tracee, err) : 0;
}

void probes__before_fork(struct tracee *tracee)
{
	tracee->forks++;
	tracee->forking_ns = clock__now();
	if (bridge(tracee, tracee->forking_ns))
		announce__note(tracee, error__message());
}

/* Its own probes from now on, after a time in which there were none or only some. */
static int attach_late(struct tracee *tracee, u64 since, const char *cause)
{
	int err = publish(tracee, 0);

	if (!err)
		err = tracee->leaderless ? bridge(tracee, clock__now()) : attach(tracee, 0);
	announce__gap(tracee, since, cause);
	if (err)
		return refuse(tracee, err);
	tracee->state.gaps++;
	tracee->state.gap_start_ns = since;
	return publish(tracee, tracee->leaderless ? LANE_BRIDGE : LANE_OWN);
}

void probes__after_fork(struct tracee *parent, struct tracee *child)
{
	int images = bpf_map__fd(parent->all->programs->bpf->maps.images);

	if (parent->forks)
		parent->forks--;
	child->refused = parent->refused;
	if (!parent->python.interpreter || parent->refused)
		return;

	/* The parent was forking while it was examined. */
	if (bpf_map_lookup_elem(images, &child->image, &child->state)) {
		probes__examine(child, MOMENT_TOO_LATE);
		return;
	}
	child->python.interpreter = interpreter__get(parent->python.interpreter);
	child->python.bias = parent->python.bias;
	child->probed = parent->probed;
	expect_jit(child, clock__now());
	vec__for_each(&parent->binaries, binary) {
		(*binary)->users++;
		vec__push(&child->binaries, *binary);
	}
	if (!child->binaries.len)
		return;
	child->on_bridge = bridged_since(child) <= child->born_ns;
	if (child->on_bridge)
		bridge(child, clock__now());
	else
		attach_late(child, child->born_ns, MISSED_START);
}

/* Whenever a probe is removed, the kernel clears its site in every process that nobody asked for.
 */
void probes__shed_child(struct tracee *parent)
{
	link_list call_links = parent->call_links, other_links = parent->other_links;

	if (parent->refused || parent->on_bridge)
		return;
	parent->call_links = parent->other_links = (link_list){};
	if (attach(parent, 0))
		refuse(parent, -EIO);
	link_closer__add(parent->all->binaries.link_closer, &call_links);
	link_closer__add(parent->all->binaries.link_closer, &other_links);
}

void probes__lose_leader(struct tracee *tracee, u64 when)
{
	bool covered = tracee->on_bridge;

	if (!tracee->binaries.len || tracee->refused)
		return;
	tracee->leaderless = tracee->on_bridge = true;
	if (covered)
		return;

	/* A multi link goes on working until some probe is removed; a perf uprobe stops at once. */
	if (!tracee->all->programs->multi_links)
		attach_late(tracee, when, "the main thread exited, and its probes with it");
	else if (bridge(tracee, clock__now()) || publish(tracee, LANE_OWN | LANE_BRIDGE))
		refuse(tracee, -EIO);
	else
		publish(tracee, LANE_BRIDGE);
	tracee__detach(tracee);
}

void probes__lift(struct tracee *tracee)
{
	tracee->state.lifted = true;
	tracee->state.gaps++;
	tracee->state.gap_start_ns = clock__now();
	publish(tracee, tracee->state.lanes);
	announce__lifted(tracee);
	link_closer__add(tracee->all->binaries.link_closer, &tracee->call_links);
}

void probes__resume(struct tracee *tracee)
{
	int err = 0;

	vec__for_each(&tracee->binaries, binary)
		if (!err && !tracee->on_bridge)
			err = binary__attach(*binary, PROBES_CALLS, tracee->python.pid,
					     &tracee->call_links);
	if (err) {
		refuse(tracee, err);
		return;
	}

	/* Names that a stack walk learnt meanwhile were not guarded either. */
	tracee->state.gaps++;
	tracee->state.lifted = false;
	announce__resumed(tracee);
	publish(tracee, tracee->state.lanes);
}

void probes__set_calls(struct tracee *tracee, bool wanted)
{
	scoped(maps__free) mapping_list maps = {};
	int err = 0;

	if (!tracee->python.interpreter || tracee->refused || tracee->probed == wanted)
		return;
	tracee__drop_binaries(tracee);
	tracee->probed = wanted;
	tracee->on_bridge = tracee->state.wants_libraries = false;
	tracee->state.interpreter = 0;
	tracee->state.gaps++;
	if (wanted)
		err = check_exact(tracee) ?: maps__read(tracee->python.pid, &maps) ?: add_binaries(tracee, &maps) ?: attach(tracee, 0);
	if (err)
		refuse(tracee, err);
	else
		publish(tracee, LANE_OWN);
	expect_jit(tracee, clock__now());
}

/* The bridge goes on counting for a while, so that no probe falls between the two lanes. */
static void leave_bridge(struct tracee *tracee)
{
	int err = attach(tracee, 0);

	if (err) {
		refuse(tracee, err);
		return;
	}
	tracee->on_bridge = false;
	tracee->due_ns = clock__now() + FIRST_LOOK_NS;
}

void probes__tend(struct tracee *tracee, u64 now)
{
	tracee->due_ns = 0;
	if (tracee->refused)
		return;
	if (!tracee->python.interpreter) {
		probes__examine(tracee, MOMENT_TOO_LATE);
		return;
	}

	if (now - tracee->forking_ns > SLOWEST_FORK_NS)
		tracee->forks = 0;
	if (tracee->on_bridge && !tracee->leaderless)
		leave_bridge(tracee);
	else if (!tracee->on_bridge && tracee->state.lanes & LANE_BRIDGE)
		publish(tracee, LANE_OWN);
	if (tracee->forks || tracee->leaderless)
		bridge(tracee, now);
}
