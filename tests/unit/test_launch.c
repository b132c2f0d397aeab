// SPDX-License-Identifier: MIT
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include "proc/inherited.h"
#include "proc/launch.h"
#include "scratch.h"

#define COMMAND(...) ((char *[]){ __VA_ARGS__, NULL })
#define SHELL(text)  COMMAND("sh", "-c", text)

static int finish(struct launch *launch)
{
	siginfo_t info;
	int status = -1;

	waitid(P_PID, launch__pid(launch), &info, WEXITED | WNOWAIT);
	launch__ended(launch, &status);
	return status;
}

static int run(char **argv, const char *user)
{
	cleanup(launch__free) struct launch *launch = NULL;

	if (launch__prepare(argv, user, &launch) || launch__release(launch))
		return launch__failure_status();
	return finish(launch);
}

/* The status of a child that runs `body`, and so may change its process as it likes. */
static int apart(int (*body)(void))
{
	pid_t pid = fork();
	int status;

	if (!pid)
		_exit(body());
	assert_int_equal(waitpid(pid, &status, 0), pid);
	assert_true(WIFEXITED(status));
	return WEXITSTATUS(status);
}

static void statuses_are_those_of_env(void **state)
{
	scratch__write("data", "", 0644);
	scratch__write("orphan", "#!/no/such/interpreter\n", 0755);
	assert_int_equal(run(SHELL("exit 7"), NULL), 7);
	assert_int_equal(run(SHELL("kill -KILL $$"), NULL), 128 + SIGKILL);
	assert_int_equal(run(COMMAND("true"), "no such user"), 125);
	assert_int_equal(run(COMMAND("./data"), NULL), 126);
	assert_int_equal(run(COMMAND("no-such-command"), NULL), 127);
	assert_int_equal(run(COMMAND(""), NULL), 127);
	assert_int_equal(run(COMMAND("./orphan"), NULL), 127);
}

static int run_scripts(void)
{
	setenv("PATH", "first:", 1);
	return run(COMMAND("marked", "2"), NULL) + run(COMMAND("plain", "40"), NULL);
}

static void scripts_are_found_on_path(void **state)
{
	assert_int_equal(mkdir("first", 0755), 0);
	scratch__write("first/marked", "not executable", 0644);
	scratch__write("marked", "#!/bin/sh\nexit $1\n", 0755);
	scratch__write("plain", "exit $1\n", 0755);
	assert_int_equal(apart(run_scripts), 42);
}

static int describe_state(const char *path)
{
	dup2(open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0644), STDOUT_FILENO);
	return run(COMMAND("grep", "-hE", "^(SigBlk|SigIgn|Max)", "/proc/self/status",
			   "/proc/self/limits"),
		   NULL)
		       ?: run(COMMAND("ls", "/proc/self/fd"), NULL) ?: run(COMMAND("env"), NULL);
}

static int change_state(void)
{
	struct rlimit files;
	sigset_t all;
	int failed;

	signal(SIGHUP, SIG_IGN);
	dup2(STDERR_FILENO, 40);
	inherited__remember();
	failed = describe_state("before");

	sigfillset(&all);
	sigprocmask(SIG_BLOCK, &all, NULL);
	signal(SIGHUP, SIG_DFL);
	signal(SIGPIPE, SIG_IGN);
	dup2(STDERR_FILENO, 41);
	getrlimit(RLIMIT_NOFILE, &files);
	files.rlim_cur = 100;
	setrlimit(RLIMIT_NOFILE, &files);
	return failed ?: describe_state("after");
}

static void command_inherits_what_the_tracer_did(void **state)
{
	assert_int_equal(apart(change_state), 0);
	assert_int_equal(run(SHELL("cmp before after && grep -qx 40 after && ! grep -qx 41 after &&"
				   "grep -q 'SigIgn.*[13579bdf]$' after"),
			     NULL),
			 0);
}

static int abandon_child(void)
{
	struct launch *launch;

	return launch__prepare(SHELL("echo ran > fifo"), NULL, &launch);
}

static void only_the_death_of_the_tracer_lets_a_held_command_run(void **state)
{
	struct launch *launch = NULL;

	assert_int_equal(launch__prepare(COMMAND("touch", "file"), NULL, &launch), 0);
	launch__free(launch);
	assert_int_equal(access("file", F_OK), -1);

	assert_int_equal(mkfifo("fifo", 0600), 0);
	assert_int_equal(apart(abandon_child), 0);
	scratch__assert_holds(open("fifo", O_RDONLY), "ran\n");
}

/* Real-time signals queue up, so the command's count of them is exact. */
static int count_signals(void)
{
	sigset_t counted;
	int count = 0;

	sigemptyset(&counted);
	sigaddset(&counted, SIGRTMIN);
	sigaddset(&counted, SIGRTMIN + 1);
	while (sigwaitinfo(&counted, NULL) == SIGRTMIN)
		count++;
	return count;
}

static int send_signals(void)
{
	cleanup(launch__free) struct launch *launch = NULL;
	const pid_t receivers[] = { 0, getpid(), 0 };
	struct signalfd_siginfo info;
	sigset_t all;
	int fd;

	sigfillset(&all);
	sigprocmask(SIG_BLOCK, &all, NULL);
	fd = signalfd(-1, &all, SFD_CLOEXEC);
	inherited__remember();
	if (setpgid(0, 0) || launch__prepare(COMMAND("/proc/self/exe", "count"), NULL, &launch) ||
	    launch__release(launch))
		return -1;
	for (size_t i = 0; i < ARRAY_SIZE(receivers); i++)
		if (!kill(receivers[i], SIGRTMIN) && read(fd, &info, sizeof(info)) > 0)
			launch__forward(launch, &info);
	kill((pid_t)launch__pid(launch), SIGRTMIN + 1);
	return finish(launch);
}

static void each_signal_arrives_once(void **state)
{
	assert_int_equal(apart(send_signals), 3);
}

/* Stands in for sudo: the process of that name keeps the user's environment, and resets it. */
static int act_as_sudo(void)
{
	char *const reset[] = { "PATH=/usr/bin:/bin", "HOME=/root",    "SUDO_UID=65534",
				"SUDO_GID=65534",     "GIVEN=to sudo", NULL };
	int status = -1;

	prctl(PR_SET_NAME, "sudo");
	if (!fork())
		_exit(execve("/proc/self/exe", COMMAND("tracer", "tool"), reset));
	wait(&status);
	return status != 0;
}

static int call_sudo(void)
{
	char *const own[] = { "PATH=venv:/usr/bin:/bin", "HOME=/home/me", "VIRTUAL_ENV=venv",
			      NULL };

	dup2(open("seen", O_WRONLY | O_CREAT | O_CLOEXEC, 0644), STDOUT_FILENO);
	return execve("/proc/self/exe", COMMAND("sudo", "sudo"), own);
}

static void sudo_is_undone(void **state)
{
	scratch__need_root();
	assert_int_equal(mkdir("venv", 0755), 0);
	scratch__write("venv/tool", "echo $(id -u) $(id -G) $HOME $VIRTUAL_ENV $GIVEN $SUDO_UID",
		       0755);
	assert_int_equal(apart(call_sudo), 0);
	scratch__assert_holds(open("seen", O_RDONLY), "65534 65534 /home/me venv to sudo\n");
	assert_int_equal(run(SHELL("test $(id -un):$USER = nobody:nobody"), "nobody"), 0);
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		scratch__test(statuses_are_those_of_env),
		scratch__test(scripts_are_found_on_path),
		scratch__test(command_inherits_what_the_tracer_did),
		scratch__test(only_the_death_of_the_tracer_lets_a_held_command_run),
		scratch__test(each_signal_arrives_once),
		scratch__test(sudo_is_undone),
	};

	inherited__remember();
	if (argc > 1 && !strcmp(argv[1], "count"))
		return count_signals();
	if (argc > 1)
		return strcmp(argv[1], "sudo") ? run(argv + 1, NULL) : act_as_sudo();
	umask(022);
	unsetenv("SUDO_UID");
	return cmocka_run_group_tests(tests, NULL, NULL);
}
