// SPDX-License-Identifier: MIT
#include "proc/account.h"

#include <grp.h>
#include <limits.h>
#include <pwd.h>

#include "base/alloc.h"
#include "base/error.h"
#include "base/text.h"
#include "proc/proc.h"

#define MAX_ANCESTORS 64

#define for_each_word(words, word)                                                          \
	for (const char *word = (words)->data; word && word < (words)->data + (words)->len; \
	     word += strlen(word) + 1)

static bool parse_id(const char *text, u32 *id)
{
	char *end;
	u64 value;

	if (!text || *text < '0' || *text > '9')
		return false;
	value = strtoull(text, &end, 10);
	*id = value;
	return !*end && value < UINT32_MAX;
}

bool account__sudo_user(uid_t *uid, gid_t *gid)
{
	return !geteuid() && parse_id(getenv("SUDO_UID"), uid) && parse_id(getenv("SUDO_GID"), gid);
}

/* `name` may be a whole assignment. */
static char **find_variable(const struct account *account, const char *name)
{
	size_t len = strcspn(name, "=");

	for (char **variable = account->environment.items; variable && *variable; variable++)
		if (!strncmp(*variable, name, len) && (*variable)[len] == '=')
			return variable;
	return NULL;
}

static void put_variable(struct account *account, const char *assignment)
{
	char **variable = find_variable(account, assignment);

	if (variable) {
		free(*variable);
		*variable = xstrdup(assignment);
		return;
	}
	vec__push(&account->environment, xstrdup(assignment));
	vec__reserve(&account->environment, account->environment.len + 1);
}

const char *account__getenv(const struct account *account, const char *name)
{
	char **variable = find_variable(account, name);

	return variable ? *variable + strlen(name) + 1 : NULL;
}

void account__setenv(struct account *account, const char *name, const char *value)
{
	cleanup(free) char *assignment = xasprintf("%s=%s", name, value);

	put_variable(account, assignment);
}

/* Reads the environment that the nearest sudo above the tracer got, and the one that it gave. */
static bool read_sudo_environments(struct strbuf *got, struct strbuf *gave)
{
	struct proc_status status;
	u32 pid = getpid();

	for (int i = 0; i < MAX_ANCESTORS && !proc__status(pid, &status); i++) {
		scoped(strbuf__free) struct strbuf name = {};

		if (proc__read(status.parent_pid, "comm", &name))
			break;
		if (!strcmp(strbuf__str(&name), "sudo\n") ||
		    !strcmp(strbuf__str(&name), "sudo-rs\n"))
			return !proc__read(status.parent_pid, "environ", got) &&
			       !proc__read(pid, "environ", gave);
		pid = status.parent_pid;
	}
	return false;
}

static bool is_set_by_sudo(const char *assignment, const struct strbuf *gave)
{
	static const char *const prefixes[] = { "HOME=",  "LOGNAME=", "MAIL=", "PATH=",
						"SHELL=", "SUDO_",    "TERM=", "USER=" };

	for (size_t i = 0; i < ARRAY_SIZE(prefixes); i++) {
		if (!text__starts_with(assignment, prefixes[i]))
			continue;
		for_each_word(gave, word) if (!strcmp(word, assignment)) return true;
	}
	return false;
}

/* What the user had before sudo reset it, and what was set since, as by `sudo NAME=VALUE`. */
static bool recover_environment(struct account *account)
{
	scoped(strbuf__free) struct strbuf got = {};
	scoped(strbuf__free) struct strbuf gave = {};

	if (!read_sudo_environments(&got, &gave))
		return false;
	for_each_word(&got, word) put_variable(account, word);
	for (char **variable = environ; *variable; variable++)
		if (!is_set_by_sudo(*variable, &gave))
			put_variable(account, *variable);
	return true;
}

static void copy_environment(struct account *account, const struct passwd *entry)
{
	for (char **variable = environ; *variable; variable++)
		vec__push(&account->environment, xstrdup(*variable));
	vec__reserve(&account->environment, account->environment.len + 1);
	if (!account->differs || !entry)
		return;
	account__setenv(account, "HOME", entry->pw_dir);
	account__setenv(account, "LOGNAME", entry->pw_name);
	account__setenv(account, "USER", entry->pw_name);
}

static void find_groups(struct account *account, const struct passwd *entry)
{
	int count = NGROUPS_MAX;

	vec__reserve(&account->groups, count);
	if (entry && getgrouplist(entry->pw_name, account->gid, account->groups.items, &count) > 0)
		account->groups.len = count;
}

int account__find(const char *name, struct account *account)
{
	const struct passwd *entry = NULL;
	uid_t sudo_uid;
	gid_t sudo_gid;
	bool sudo = account__sudo_user(&sudo_uid, &sudo_gid);

	*account = (struct account){ .uid = geteuid(), .gid = getegid() };
	if (name) {
		entry = getpwnam(name);
		if (!entry && !parse_id(name, &account->uid))
			return fail(-ENOENT, "there is no user named %s", name);
		entry = entry ?: getpwuid(account->uid);
		account->uid = entry ? entry->pw_uid : account->uid;
		account->gid = entry ? entry->pw_gid : account->uid;
	} else if (sudo) {
		account->uid = sudo_uid;
		account->gid = sudo_gid;
		entry = getpwuid(sudo_uid);
	}
	account->differs = account->uid != geteuid();
	if (account->differs)
		find_groups(account, entry);
	/* sudo cleans the environment to protect other users: only its owner gets it back. */
	if (!sudo || account->uid != sudo_uid || !recover_environment(account))
		copy_environment(account, entry);
	return 0;
}

void account__free(struct account *account)
{
	vec__free_all(&account->environment);
	vec__free(&account->groups);
}
