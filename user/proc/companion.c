// SPDX-License-Identifier: MIT
#include "proc/companion.h"

#include <signal.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include "base/error.h"

int companion__fork(struct companion *companion)
{
	sigset_t all, before;
	int ends[2], err;
	pid_t pid;

	if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends))
		return fail_errno("cannot make a socket");
	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &before);
	pid = fork();
	err = pid < 0 ? fail_errno("cannot fork") : 0;
	if (pid)
		pthread_sigmask(SIG_SETMASK, &before, NULL);
	close(ends[pid != 0]);
	if (err)
		close(ends[0]);
	else
		*companion = (struct companion){ .pid = pid, .socket = ends[pid == 0] };
	return err;
}

bool companion__send(const struct companion *companion, const void *message, size_t size)
{
	return send(companion->socket, message, size, MSG_NOSIGNAL) == (ssize_t)size;
}

bool companion__receive(const struct companion *companion, void *message, size_t size)
{
	return TEMP_FAILURE_RETRY(recv(companion->socket, message, size, 0)) == (ssize_t)size;
}

void companion__kill(struct companion *companion)
{
	if (!companion->pid)
		return;
	kill(companion->pid, SIGKILL);
	TEMP_FAILURE_RETRY(waitpid(companion->pid, NULL, 0));
	close(companion->socket);
	companion->pid = 0;
}
