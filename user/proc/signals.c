// SPDX-License-Identifier: MIT
#include "proc/signals.h"

#include <poll.h>

#include "base/error.h"
#include "proc/launch.h"

int signals__open(struct signals *signals, bool takes_requests)
{
	struct sigaction hangup;
	sigset_t wanted;

	sigemptyset(&wanted);
	sigaddset(&wanted, SIGINT);
	sigaddset(&wanted, SIGQUIT);
	sigaddset(&wanted, SIGTERM);
	sigaddset(&wanted, SIGCHLD);
	if (takes_requests)
		sigaddset(&wanted, SIGUSR2);

	/* A blocked signal arrives even if it is ignored, which would undo nohup. */
	if (!sigaction(SIGHUP, NULL, &hangup) && hangup.sa_handler != SIG_IGN)
		sigaddset(&wanted, SIGHUP);

	signals->fd = signalfd(-1, &wanted, SFD_CLOEXEC | SFD_NONBLOCK);
	if (signals->fd < 0)
		return fail_errno("cannot wait for signals");
	pthread_sigmask(SIG_BLOCK, &wanted, &signals->old_mask);
	return 0;
}

void signals__close(struct signals *signals)
{
	if (signals->fd < 0)
		return;

	/* One that is still pending was meant for the capture, and must not cut the output short.
	 */
	signals__wait(signals, 0, NULL);
	close(take_fd(&signals->fd));
	pthread_sigmask(SIG_SETMASK, &signals->old_mask, NULL);
}

bool signals__wait(struct signals *signals, int timeout_ms, struct launch *launch)
{
	struct pollfd input = { .fd = signals->fd, .events = POLLIN };
	struct signalfd_siginfo signal;
	bool ending = false;

	if (poll(&input, 1, timeout_ms) <= 0)
		return false;
	while (read(signals->fd, &signal, sizeof(signal)) == sizeof(signal)) {
		signals->requested |= signal.ssi_signo == SIGUSR2;
		if (signal.ssi_signo == SIGCHLD || signal.ssi_signo == SIGUSR2)
			continue;
		ending = true;
		if (launch)
			launch__forward(launch, &signal);
	}
	return ending;
}

bool signals__end_is_pending(void)
{
	sigset_t pending;

	return !sigpending(&pending) &&
	       (sigismember(&pending, SIGINT) || sigismember(&pending, SIGTERM) ||
		sigismember(&pending, SIGQUIT));
}
