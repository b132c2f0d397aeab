// SPDX-License-Identifier: MIT
#include "python/dump/system_wait.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include "arch/arch.h"
#include "base/text.h"
#include "proc/file_lock.h"
#include "proc/thread.h"
#include "proc/unix_socket.h"

struct system_wait {
	struct system_view *view;
	u32 pid, tid;
	const u64 *arguments;
	struct blocker blocker;
	pid_list *releasers;
};

static bool read_argument(const struct system_wait *wait, int index, void *out, size_t size)
{
	cleanup(close) int memory = proc__open(wait->tid, "mem");

	return memory >= 0 &&
	       pread(memory, out, size, (off_t)wait->arguments[index]) == (ssize_t)size;
}

/* Names the blocker after it, and returns its type. */
static u32 look_at(struct system_wait *wait, u32 descriptor, struct opener *own)
{
	struct descriptors *descriptors = &wait->view->descriptors;
	cleanup(free) char *name = NULL;

	if (descriptors->pid != wait->pid) {
		descriptors__free(descriptors);
		*descriptors = (struct descriptors){ .pid = wait->pid };
	}
	name = descriptors__name(descriptors, descriptor);
	wait->blocker.name = intern__text(wait->view->strings, name);
	*own = (struct opener){ .pid = wait->pid, .descriptor = descriptor };
	return descriptor__identify(wait->tid, descriptor, &own->id);
}

/* Going through every descriptor of the machine is slow. False if a descendant is off limits. */
static bool add_relatives(struct system_view *view, u32 pid)
{
	scoped(vec__release) pid_list line = {};
	struct proc_status status;
	bool complete = true;

	proc__stat(pid, 0, &status);
	vec__push(&line, pid);
	for (size_t i = 0; i < line.len && line.len < UINT16_MAX; i++) {
		const pid_list *children = family__children(&view->family, line.items[i]);

		complete &= openers__add_process(&view->openers, line.items[i]);
		vec__for_each(children, child)
			vec__push(&line, *child);
	}
	openers__add_process(&view->openers, status.parent_pid);
	if (status.parent_pid > 1) {
		const pid_list *siblings = family__children(&view->family, status.parent_pid);

		vec__for_each(siblings, sibling)
			openers__add_process(&view->openers, *sibling);
	}
	if (view->is_thorough)
		openers__add_all(&view->openers);
	return complete;
}

/* A forked child has both ends unless it closes one, so only a process with one alone is named. */
static u32 sole_peer(const pid_list *peers, const pid_list *fellows)
{
	u32 found = 0;

	vec__for_each(peers, peer) {
		bool has_both = false;

		vec__for_each(fellows, fellow)
			has_both |= *fellow == *peer;
		if (!has_both && found && found != *peer)
			return 0;
		found = has_both ? found : *peer;
	}
	return found;
}

/* The kernel wakes one of those that wait at an end, and that one wakes the next. */
static bool any_runs(const pid_list *pids)
{
	vec__for_each(pids, pid) {
		scoped(vec__release) pid_list tids = {};

		proc__threads(*pid, &tids);
		vec__for_each(&tids, tid)
			if (lull__state(&(struct lull){ .pid = *pid, .tid = *tid }) == 'R')
				return true;
	}
	return false;
}

static void find_other_end(struct system_wait *wait, struct file_id other)
{
	scoped(vec__release) pid_list peers = {}, fellows = {};
	bool is_pipe = wait->blocker.kind == BLOCKER_PIPE, writes = wait->blocker.writes;
	bool complete = add_relatives(wait->view, wait->pid);
	const opener_list *openers = openers__of(&wait->view->openers, other);

	vec__for_each(openers, opener) {
		int mode = is_pipe ? opener__mode(opener) : O_RDWR;

		if (mode != (writes ? O_WRONLY : O_RDONLY))
			vec__push(&peers, opener->pid);
		if (is_pipe && mode != (writes ? O_RDONLY : O_WRONLY))
			vec__push(&fellows, opener->pid);
	}
	wait->blocker.holder_pid =
		sole_peer(&peers, &fellows) ?: sole_peer(&peers, &(pid_list){ &wait->pid, 1, 1 });
	/* Who reads from an end that he can write to may be waiting for a signal's handler. */
	vec__for_each(&peers, peer)
		complete &= writes || *peer != wait->pid;
	if (!complete || (wait->view->is_thorough && any_runs(&fellows)))
		return;
	vec__for_each(&peers, peer)
		vec__push(wait->releasers, *peer);
}

static void explain_socket(struct system_wait *wait, const struct opener *own)
{
	scoped(strbuf__free) struct strbuf path = {};
	bool is_nameless = text__starts_with(wait->blocker.name, "socket:");
	u64 peer = is_nameless ? unix_socket__peer(own->id.inode, &path) : 0;

	wait->blocker.kind = BLOCKER_SOCKET;
	if (path.len)
		wait->blocker.name = intern__text(wait->view->strings, path.data);
	if (peer)
		find_other_end(wait, (struct file_id){ own->id.device, peer });
	/* A client of a server may have set a timeout, which cannot be seen. */
	wait->releasers->len = path.len ? 0 : wait->releasers->len;
}

static void explain_descriptor(struct system_wait *wait, u32 descriptor)
{
	struct opener own;
	u32 type = look_at(wait, descriptor, &own);

	wait->blocker.kind = S_ISFIFO(type) ? BLOCKER_PIPE : BLOCKER_FILE;
	if (S_ISSOCK(type))
		explain_socket(wait, &own);
	if (S_ISFIFO(type))
		find_other_end(wait, own.id);
	/* Anyone may yet open one that has a path. */
	if (S_ISFIFO(type) && !text__starts_with(wait->blocker.name, "pipe:"))
		wait->releasers->len = 0;
}

static void explain_read(struct system_wait *wait)
{
	explain_descriptor(wait, wait->arguments[0]);
}

static void explain_write(struct system_wait *wait)
{
	wait->blocker.writes = true;
	explain_descriptor(wait, wait->arguments[0]);
}

/* So a socket with a timeout waits. */
static void explain_poll(struct system_wait *wait)
{
	struct pollfd only;

	/* This is pause() where that has no system call of its own. */
	if (!wait->arguments[1] && !wait->arguments[2])
		wait->blocker.kind = BLOCKER_SIGNAL;
	if (wait->arguments[1] != 1 || !read_argument(wait, 0, &only, sizeof(only)))
		return;
	wait->blocker.writes = !(only.events & POLLIN);
	explain_descriptor(wait, only.fd);
	wait->releasers->len = 0;
}

static void explain_select(struct system_wait *wait)
{
	if (!wait->arguments[0])
		wait->blocker.kind = BLOCKER_SLEEP;
}

static void find_lock_holders(struct system_wait *wait, const struct file_lock *wanted)
{
	struct opener own;

	wait->blocker.kind = BLOCKER_FILE_LOCK;
	if (!look_at(wait, wait->arguments[0], &own) || !wanted)
		return;
	openers__add_all(&wait->view->openers);
	file_lock__find_holders(wanted, &own, openers__of(&wait->view->openers, own.id),
				wait->releasers);
	if (wait->releasers->len)
		wait->blocker.holder_pid = wait->releasers->items[0];
}

static void explain_flock(struct system_wait *wait)
{
	find_lock_holders(wait, &(struct file_lock){ FILE_LOCK_FLOCK, wait->arguments[1] & LOCK_EX,
						     0, UINT64_MAX });
}

static void explain_fcntl(struct system_wait *wait)
{
	u32 command = wait->arguments[1];
	struct file_lock wanted = { .family =
					    command == F_SETLKW ? FILE_LOCK_POSIX : FILE_LOCK_OFD };
	struct flock range = {};
	bool is_known;

	if (command != F_SETLKW && command != F_OFD_SETLKW)
		return;
	/* A range that counts from the position or the end was fixed when the call began. */
	is_known = read_argument(wait, 2, &range, sizeof(range)) && range.l_whence == SEEK_SET &&
		   range.l_len >= 0;
	wanted.exclusive = range.l_type == F_WRLCK;
	wanted.first = range.l_start;
	wanted.last = range.l_len ? wanted.first + range.l_len - 1 : UINT64_MAX;
	find_lock_holders(wait, is_known ? &wanted : NULL);
}

/* `inner` is a pid in the waiter's namespace, or 0 for any child. */
static void find_children(struct system_wait *wait, u32 inner)
{
	const pid_list *children = family__children(&wait->view->family, wait->pid);

	vec__for_each(children, child)
		if (!inner || thread__inner_id(*child, *child) == inner)
			vec__push(wait->releasers, *child);
	if (wait->releasers->len == 1)
		wait->blocker.holder_pid = wait->releasers->items[0];
}

static void explain_wait4(struct system_wait *wait)
{
	s32 pid = (s32)wait->arguments[0];

	if (pid > 0 || pid == -1)
		find_children(wait, MAX(pid, 0));
}

static void explain_waitid(struct system_wait *wait)
{
	if (wait->arguments[0] == P_PID || wait->arguments[0] == P_ALL)
		find_children(wait, wait->arguments[0] == P_PID ? wait->arguments[1] : 0);
}

static const struct {
	const char *names; /* each between spaces */
	enum blocker_kind kind;
	void (*explain)(struct system_wait *wait);
} calls[] = {
	{ " read readv pread64 preadv recvfrom recvmsg recvmmsg ", BLOCKER_FILE, explain_read },
	{ " write writev pwrite64 pwritev sendto sendmsg sendmmsg sendfile connect fsync fdatasync ",
	  BLOCKER_FILE, explain_write },
	{ " poll ppoll ", BLOCKER_POLL, explain_poll },
	{ " select pselect6 ", BLOCKER_POLL, explain_select },
	{ " epoll_wait epoll_pwait epoll_pwait2 io_uring_enter ", BLOCKER_POLL, NULL },
	{ " accept accept4 ", BLOCKER_ACCEPT, NULL },
	{ " flock ", BLOCKER_FILE_LOCK, explain_flock },
	{ " fcntl ", BLOCKER_SYSCALL, explain_fcntl },
	{ " wait4 ", BLOCKER_CHILD, explain_wait4 },
	{ " waitid ", BLOCKER_CHILD, explain_waitid },
	{ " futex ", BLOCKER_FUTEX, NULL },
	{ " nanosleep clock_nanosleep ", BLOCKER_SLEEP, NULL },
	{ " pause rt_sigsuspend rt_sigtimedwait ", BLOCKER_SIGNAL, NULL },
};

struct blocker system_wait__explain(struct system_view *view, u32 pid, u32 tid,
				    const struct blocked_call *call, pid_list *releasers)
{
	struct system_wait wait = {
		view, pid, tid, call->arguments, { .kind = BLOCKER_SYSCALL }, releasers
	};
	const char *name = call->number < 0 ? NULL : arch__syscall_name(call->number);
	scoped(strbuf__free) struct strbuf word = {};

	if (!name)
		return (struct blocker){};
	strbuf__printf(&word, " %s ", name);
	for (size_t i = 0; i < ARRAY_SIZE(calls); i++) {
		if (!strstr(calls[i].names, word.data))
			continue;
		wait.blocker.kind = calls[i].kind;
		if (calls[i].explain)
			calls[i].explain(&wait);
	}
	if (wait.blocker.kind == BLOCKER_SYSCALL)
		wait.blocker.name = name;
	return wait.blocker;
}

void system_view__forget(struct system_view *view)
{
	family__free(&view->family);
	openers__free(&view->openers);
	descriptors__free(&view->descriptors);
	view->descriptors = (struct descriptors){};
}
