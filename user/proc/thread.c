// SPDX-License-Identifier: MIT
#include "proc/thread.h"

#include "proc/proc.h"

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

	return proc__read_thread(pid, tid, "status", &status) ? 0
							      : last_number(&status, "\nNSpid:");
}

u64 thread__count_switches(u32 pid, u32 tid)
{
	scoped(strbuf__free) struct strbuf status = {};

	proc__read_thread(pid, tid, "status", &status);
	return last_number(&status, "\nvoluntary_ctxt_switches:") +
	       last_number(&status, "\nnonvoluntary_ctxt_switches:");
}

/* A runnable thread whose CPU is the caller's is waiting for its turn. */
static bool is_off_cpu(struct lull *lull)
{
	int own_cpu = sched_getcpu();
	struct proc_status status;

	proc__stat(lull->pid, lull->tid, &status);
	lull->state = status.state;
	lull->cpu = status.cpu;
	if (lull->state != 'R')
		return lull->state;
	return lull->cpu == own_cpu && lull->cpu == sched_getcpu();
}

static void move_to_its_cpu(struct lull *lull)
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
	CPU_SET(lull->cpu, &only);
	sched_setaffinity(0, sizeof(only), &only);
}

bool lull__begin(struct lull *lull)
{

	lull->switches = thread__count_switches(lull->pid, lull->tid);
	if (is_off_cpu(lull))
		return true;
	if (lull->state)
		move_to_its_cpu(lull);
	return false;
}

bool lull__lasted(struct lull *lull)
{

	/* Had it run and left its CPU again, that would have been a switch. */
	return is_off_cpu(lull) && thread__count_switches(lull->pid, lull->tid) == lull->switches;
}

char lull__state(struct lull *lull)
{

	is_off_cpu(lull);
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
