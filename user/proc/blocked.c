// SPDX-License-Identifier: MIT
#include "proc/blocked.h"

#include <arpa/inet.h>
#include <fcntl.h>
#include <limits.h>
#include <sys/stat.h>

#include "base/alloc.h"
#include "base/text.h"
#include "proc/proc.h"

/* Fields of a line of /proc/net/tcp, counted from 0. */
#define FIELD_REMOTE 2
#define FIELD_INODE  9

#define DIGITS_IN_WORD 8

bool blocked_call__read(u32 pid, u32 tid, struct blocked_call *call)
{
	scoped(strbuf__free) struct strbuf text = {};
	char *at;

	if (proc__read_thread(pid, tid, "syscall", &text))
		return false;
	*call = (struct blocked_call){ .number = strtoll(strbuf__str(&text), &at, 10) };
	if (*at != ' ')
		return false;
	for (size_t i = 0; call->number >= 0 && i < NR_SYSCALL_ARGUMENTS; i++)
		call->arguments[i] = strtoull(at, &at, 16);
	call->stack_pointer = strtoull(at, &at, 16);
	call->pc = strtoull(at, &at, 16);
	return true;
}

/* The thread may be waiting for a file server, which must not hold the tracer up too. */
u32 descriptor__identify(u32 tid, u32 number, struct file_id *id)
{
	cleanup(free) char *link = xasprintf("/proc/%u/fd/%u", tid, number);
	struct statx status;

	if (statx(AT_FDCWD, link, AT_STATX_DONT_SYNC, STATX_TYPE | STATX_INO, &status))
		return 0;
	*id = (struct file_id){ hashmap__pair(status.stx_dev_major, status.stx_dev_minor),
				status.stx_ino };
	return status.stx_mode & S_IFMT;
}

u32 descriptor__type(u32 pid, u32 number)
{
	struct file_id id;

	return descriptor__identify(proc__live_thread(pid), number, &id);
}

void descriptor__put_info(u32 pid, u32 number, struct strbuf *info)
{
	cleanup(free) char *name = xasprintf("fdinfo/%u", number);

	proc__read(proc__live_thread(pid), name, info);
}

/* The kernel prints an address as words in the host's order, then a colon and the port. */
static char *peer_of(const char *field)
{
	size_t digits = strcspn(field, ":");
	u32 words[sizeof(struct in6_addr) / sizeof(u32)] = {};
	unsigned long port = field[digits] ? strtoul(field + digits + 1, NULL, 16) : 0;
	char host[INET6_ADDRSTRLEN];

	if (!port)
		return NULL;
	for (size_t i = 0; i < MIN(digits / DIGITS_IN_WORD, ARRAY_SIZE(words)); i++) {
		char word[DIGITS_IN_WORD + 1] = "";

		words[i] =
			strtoul(memcpy(word, field + i * DIGITS_IN_WORD, DIGITS_IN_WORD), NULL, 16);
	}
	if (digits == DIGITS_IN_WORD)
		return xasprintf("%s:%lu", inet_ntop(AF_INET, words, host, sizeof(host)), port);
	return xasprintf("[%s]:%lu", inet_ntop(AF_INET6, words, host, sizeof(host)), port);
}

static void add_peer(struct descriptors *descriptors, char *line)
{
	const char *fields[FIELD_INODE + 1];
	struct hashmap_entry *entry;
	char *rest;

	for (size_t i = 0; i < ARRAY_SIZE(fields); i++) {
		fields[i] = strtok_r(i ? NULL : line, " ", &rest);
		if (!fields[i])
			return;
	}
	entry = hashmap__slot(&descriptors->peers, strtoull(fields[FIELD_INODE], NULL, 10));
	entry->pointer = entry->pointer ?: peer_of(fields[FIELD_REMOTE]);
}

static void read_peers(struct descriptors *descriptors)
{
	static const char *const tables[] = { "net/tcp", "net/tcp6", "net/udp", "net/udp6" };
	scoped(strbuf__free) struct strbuf text = {};

	for (size_t i = 0; i < ARRAY_SIZE(tables); i++)
		proc__read(proc__live_thread(descriptors->pid), tables[i], &text);
	for (char *rest = text.data; rest;)
		add_peer(descriptors, strsep(&rest, "\n"));
	descriptors->has_peers = true;
}

char *descriptors__name(struct descriptors *descriptors, u32 number)
{
	u32 tid = proc__live_thread(descriptors->pid);
	cleanup(free) char *link = xasprintf("/proc/%u/fd/%u", tid, number);
	struct strbuf name = {};
	char target[PATH_MAX];
	struct file_id id = {};
	ssize_t size;

	if (S_ISSOCK(descriptor__identify(tid, number, &id))) {
		if (!descriptors->has_peers)
			read_peers(descriptors);
		if (hashmap__get(&descriptors->peers, id.inode))
			return xstrdup(hashmap__get(&descriptors->peers, id.inode));
	}
	size = readlink(link, target, sizeof(target));
	if (size <= 0)
		return NULL;
	text__put_bytes(&name, target, size);
	return strbuf__detach(&name);
}

void descriptors__free(struct descriptors *descriptors)
{
	hashmap__free_all(&descriptors->peers);
}
