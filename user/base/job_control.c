// SPDX-License-Identifier: MIT
#include "base/job_control.h"

#include <semaphore.h>
#include <signal.h>
#include <sys/eventfd.h>

#include "base/error.h"

/* Has the main thread make the stop. Unlike a stop signal, no SIGCONT can discard it. */
#define SIGNAL_PREPARED SIGURG

static const int stop_signals[] = { SIGTSTP, SIGTTIN, SIGTTOU };

/* Static, because signal handlers must find it. */
static struct {
	int fd;
	sem_t continued;
	_Atomic bool begun, aside, due, prepared;
	_Atomic int signal; /* that asks for the stop; 0 once SIGCONT has overtaken it */
	struct sigaction others[ARRAY_SIZE(stop_signals)];
} job = { .fd = -1 };

static void on_stop_signal(int number)
{
	int saved = errno;

	job.signal = number;
	job.due = true;
	eventfd_write(job.fd, 1);
	errno = saved;
}

static void on_continued(int number)
{
	job.signal = 0;
}

static void make_stop(void)
{
	eventfd_t count;

	job.due = false;
	eventfd_read(job.fd, &count);
	if (job.signal)
		kill(getpid(), job.signal);
	job.signal = 0;
}

static void on_prepared(int number)
{
	bool was_aside = job.aside;
	int saved = errno;

	if (!job.prepared)
		return;
	job.prepared = false;
	job_control__step_aside();
	make_stop();
	if (!was_aside)
		job_control__step_in();
	sem_post(&job.continued);
	errno = saved;
}

static void handle(int number, void (*handler)(int))
{
	struct sigaction action = { .sa_handler = handler, .sa_flags = SA_RESTART };

	sigaction(number, &action, NULL);
}

void job_control__step_in(void)
{
	if (!job.begun)
		return;
	for (size_t i = 0; i < ARRAY_SIZE(stop_signals); i++)
		if (!sigaction(stop_signals[i], NULL, &job.others[i]) &&
		    job.others[i].sa_handler != SIG_IGN)
			handle(stop_signals[i], on_stop_signal);
	job.aside = false;
}

void job_control__step_aside(void)
{
	if (!job.begun || job.aside)
		return;
	job.aside = true;
	for (size_t i = 0; i < ARRAY_SIZE(stop_signals); i++)
		sigaction(stop_signals[i], &job.others[i], NULL);
}

int job_control__begin(void)
{
	sigset_t prepared;

	if (job.fd < 0)
		job.fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
	if (job.fd < 0)
		return fail_errno("cannot wait for signals");
	sem_init(&job.continued, 0, 0);
	handle(SIGCONT, on_continued);
	handle(SIGNAL_PREPARED, on_prepared);
	sigemptyset(&prepared);
	sigaddset(&prepared, SIGNAL_PREPARED);
	pthread_sigmask(SIG_UNBLOCK, &prepared, NULL);
	job.begun = true;
	job_control__step_in();
	return job.fd;
}

void job_control__end(void)
{
	job_control__step_aside();
	job.begun = false;
	if (job.due)
		make_stop();
}

bool job_control__stop_is_due(void)
{
	return job.due;
}

void job_control__stop(void)
{
	job.prepared = true;
	tgkill(getpid(), getpid(), SIGNAL_PREPARED);
	TEMP_FAILURE_RETRY(sem_wait(&job.continued));
}
