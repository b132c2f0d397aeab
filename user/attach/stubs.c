// SPDX-License-Identifier: MIT
#include "attach/stubs.h"

#include <fcntl.h>
#include <sys/file.h>

#include "base/alloc.h"
#include "base/error.h"
#include "proc/proc.h"
#include "stub_area.h"

static const struct patch_plan *plan_of(const struct tracee *tracee)
{
	return &tracee->python.interpreter->plan->patch;
}

static int write_at(const struct tracee *tracee, u64 address, const void *data, size_t size)
{
	ssize_t written = pwrite(tracee->patching.memory, data, size, (off_t)address);

	if (written == (ssize_t)size)
		return 0;
	return written < 0 ? fail_errno("the kernel does not let its code be written")
			   : fail(-ESRCH, "it has gone");
}

static int write_word(const struct tracee *tracee, u64 address, u64 word)
{
	return write_at(tracee, address, &word, sizeof(word));
}

static u64 word_at(const struct tracee *tracee, u64 address)
{
	u64 word;

	return pread(tracee->patching.memory, &word, sizeof(word), (off_t)address) == sizeof(word)
		       ? word
		       : 0;
}

static u64 padding_of(const struct tracee *tracee)
{
	return plan_of(tracee)->padding + tracee->python.bias;
}

static u64 entry_of(const struct tracee *tracee, const struct stub *stub)
{
	return plan_of(tracee)->table + tracee->python.bias + stub->opcode * sizeof(u64);
}

static u64 target_in(const struct tracee *tracee, enum stub_set set, size_t index)
{
	const struct patch_plan *plan = plan_of(tracee);

	if (set == STUBS_MAIN)
		return tracee->patching.area + stubs__main_offset(index);
	if (set == STUBS_BOOT && index < plan->nr_boot)
		return padding_of(tracee) + stubs__boot_offset(index);
	return plan->spec.stubs.items[index].handler + tracee->python.bias;
}

/* The descriptor stays with this very address space, whatever becomes of the pid. */
int stubs__open(struct tracee *tracee)
{
	cleanup(free) char *path = xasprintf("/proc/%u/mem", proc__live_thread(tracee->python.pid));
	cleanup(close) int memory = open(path, O_RDWR | O_CLOEXEC);
	struct process process;
	int err = memory < 0 ? fail_errno("cannot write to %s", path) : 0;

	if (!tracee__is_current(tracee, &process))
		return fail(-ESRCH, "it has gone");
	if (err)
		return err;
	if (flock(memory, LOCK_EX | LOCK_NB))
		return fail(-EBUSY, "another tracer has patched it");
	tracee->patching.memory = take_fd(&memory);
	return 0;
}

int stubs__inspect(struct tracee *tracee)
{
	const struct patch_plan *plan = plan_of(tracee);
	u64 padding = padding_of(tracee), area = word_at(tracee, padding + BOOT_AREA);
	u8 gate = word_at(tracee, plan->spec.gate + tracee->python.bias);

	tracee->patching.area = area && word_at(tracee, area) == AREA_MAGIC ? area : 0;
	tracee->patching.installed = tracee->patching.area ? STUBS_MAIN : STUBS_NONE; /* perhaps */
	if (tracee->patching.area && stubs__is_breakpoint(gate) &&
	    word_at(tracee, area + AREA_SALT))
		return fail(-EBUSY, "another tracer has patched it");
	return write_word(tracee, padding + BOOT_AREA, area);
}

/* Before the loader has relocated it, it fails too. */
static int check_table(const struct tracee *tracee)
{
	u64 area = tracee->patching.area;

	vec__for_each(&plan_of(tracee)->spec.stubs, stub) {
		u64 target = word_at(tracee, entry_of(tracee, stub));

		if (target != stub->handler + tracee->python.bias &&
		    target / ARCH_PAGE_SIZE != padding_of(tracee) / ARCH_PAGE_SIZE &&
		    (!area || target - area >= AREA_SALT))
			return fail(-EBUSY, "something else has changed its dispatch table");
	}
	return 0;
}

static int write_code(struct tracee *tracee, enum stub_set set)
{
	const struct config *config = &tracee->all->programs->config;
	const struct patch_plan *plan = plan_of(tracee);
	scoped(strbuf__free) struct strbuf code = {};
	u64 area = tracee->patching.area, bias = tracee->python.bias;
	u64 settings[] = { 0, !config->batches, config->focus }; /* from AREA_SALT on */

	if (set == STUBS_BOOT) {
		stubs__make_boot(&plan->spec, plan->nr_boot, bias, &code);
		return write_at(tracee, padding_of(tracee), code.data, code.len);
	}
	stubs__make_main(&plan->spec, plan->spec.stubs.len, bias, area, &code);
	return write_at(tracee, area + AREA_SALT, settings, sizeof(settings)) ?: write_at(tracee, area, code.data, code.len) ?: write_word(tracee, padding_of(tracee) + BOOT_AREA, area);
}

int stubs__install(struct tracee *tracee, enum stub_set set)
{
	const struct stub_spec *spec = &plan_of(tracee)->spec;
	int err = check_table(tracee) ?: set == STUBS_NONE ? 0 : write_code(tracee, set);

	if (!err)
		tracee->patching.installed = set;
	for (size_t i = 0; !err && i < spec->stubs.len; i++) {
		u64 entry = entry_of(tracee, &spec->stubs.items[i]),
		    target = target_in(tracee, set, i);

		if (word_at(tracee, entry) != target)
			err = write_word(tracee, entry, target);
	}
	return err;
}

int stubs__allow_mapping(struct tracee *tracee)
{
	return write_at(tracee, padding_of(tracee) + BOOT_MAY_MAP, &(u8){ true }, 1);
}

void stubs__switch(struct tracee *tracee, bool on)
{
	struct patching *patching = &tracee->patching;

	patching->salt = on ? (u64)arc4random() << 32 | arc4random() | 1 : 0;
	patching->gaps = tracee->state.gaps;
	if (tracee->patching.area && patching->memory >= 0)
		write_word(tracee, tracee->patching.area + AREA_SALT, patching->salt);
}

static u64 bucket_at(const struct tracee *tracee, u64 index)
{
	return tracee->patching.area + AREA_BUCKETS + index * BUCKET_SIZE;
}

void stubs__mark(struct tracee *tracee, u64 index)
{
	u64 bucket[] = { 0, 0, [BUCKET_MARK / sizeof(u64)] = tracee->patching.salt };

	write_at(tracee, bucket_at(tracee, index), bucket, sizeof(bucket));
}

void stubs__focus(struct tracee *tracee, u64 index)
{
	write_word(tracee, bucket_at(tracee, index) + BUCKET_FOCUS,
		   tracee->all->programs->config.focus);
}
