// SPDX-License-Identifier: MIT
#include "proc/thread.h"

#include <string.h>

#include "proc/proc.h"

/* Fields of the stat file, counted from 1. */
#define STAT_STATE 3
#define STAT_CPU   39

static int read_file(u32 pid, u32 tid, const char *name, struct strbuf *text)
{
	char path[sizeof("task/4294967295/status")];

	snprintf(path, sizeof(path), "task/%u/%s", tid, name);
	return proc__read(pid, path, text);
}

/* The last number on the line that begins with the label. */
static u64 last_number(const struct strbuf *status, const char *label)
{
	const char *line = strstr(strbuf__str(status), label);
	const char *tab = line ? memrchr(line, '\t', strchrnul(line + 1, '\n') - line) : NULL;

	return tab ? strtoull(tab, NULL, 10) : 0;
}

u32 thread__inner_id(u32 pid, u32 tid)
{
	scoped(strbuf__free) struct strbuf status = {};

	return read_file(pid, tid, "status", &status) ? 0 : last_number(&status, "\nNSpid:");
}

u64 thread__count_switches(u32 pid, u32 tid)
{
	scoped(strbuf__free) struct strbuf status = {};

	read_file(pid, tid, "status", &status);
	return last_number(&status, "\nvoluntary_ctxt_switches:") +
	       last_number(&status, "\nnonvoluntary_ctxt_switches:");
}

/* A runnable thread whose CPU is the caller's is waiting for its turn. */
static bool is_off_cpu(struct lull *lull, int *cpu)
{
	scoped(strbuf__free) struct strbuf stat = {};
	int own_cpu = sched_getcpu();
	const char *at;

	lull->state = 0;
	if (read_file(lull->pid, lull->tid, "stat", &stat))
		return false;
	at = strrchr(strbuf__str(&stat), ')');
	for (int field = STAT_STATE; at && (at = strchr(at + 1, ' ')); field++) {
		if (field == STAT_STATE)
			lull->state = at[1];
		if (field == STAT_CPU) {
			*cpu = (int)strtol(at, NULL, 10);
			return lull->state != 'R' || (*cpu == own_cpu && *cpu == sched_getcpu());
		}
	}
	return false;
}

static void move_to(struct lull *lull, int cpu)
{
	int policy = sched_getscheduler((pid_t)lull->tid) & ~SCHED_RESET_ON_FORK;
	cpu_set_t only;

	/* A real-time thread gives no turns. */
	if (policy != SCHED_OTHER && policy != SCHED_BATCH && policy != SCHED_IDLE)
		return;
	if (!lull->moved && sched_getaffinity(0, sizeof(lull->home), &lull->home))
		return;
	lull->moved = true;
	CPU_ZERO(&only);
	CPU_SET(cpu, &only);
	sched_setaffinity(0, sizeof(only), &only);
}

bool lull__begin(struct lull *lull)
{
	int cpu = -1;

	lull->switches = thread__count_switches(lull->pid, lull->tid);
	if (is_off_cpu(lull, &cpu))
		return true;
	if (cpu >= 0)
		move_to(lull, cpu);
	return false;
}

bool lull__lasted(struct lull *lull)
{
	int cpu;

	/* Had it run and left its CPU again, that would have been a switch. */
	return is_off_cpu(lull, &cpu) &&
	       thread__count_switches(lull->pid, lull->tid) == lull->switches;
}

char lull__state(struct lull *lull)
{
	int cpu;

	is_off_cpu(lull, &cpu);
	return lull->state;
}

void lull__leave(struct lull *lull)
{
	if (lull->moved)
		sched_setaffinity(0, sizeof(lull->home), &lull->home);
	lull->moved = false;
}

const char *thread__state_name(char state)
{
	switch (state) {
	case 'R':
		return "running";
	case 'D':
		return "uninterruptible";
	case 'T':
	case 't':
		return "stopped";
	case 'X':
	case 'Z':
		return "exited";
	default:
		return "sleeping";
	}
}
