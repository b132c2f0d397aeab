// SPDX-License-Identifier: MIT
#include "proc/unix_socket.h"

#include <linux/netlink.h>
#include <linux/sock_diag.h>
#include <linux/unix_diag.h>
#include <sys/socket.h>

#include "base/reader.h"
#include "base/text.h"

#define MAX_ANSWER 512

/* One attribute of the socket, within `answer`; empty if it has none. */
static struct reader ask(u64 inode, u32 show, u16 wanted, u8 answer[MAX_ANSWER])
{
	cleanup(close) int fd = socket(AF_NETLINK, SOCK_DGRAM | SOCK_CLOEXEC, NETLINK_SOCK_DIAG);
	struct {
		struct nlmsghdr head;
		struct unix_diag_req body;
	} request = {
		{ sizeof(request), SOCK_DIAG_BY_FAMILY, NLM_F_REQUEST, 0, 0 },
		{ .sdiag_family = AF_UNIX,
		  .udiag_ino = inode,
		  .udiag_show = show,
		  .udiag_cookie = { UINT32_MAX, UINT32_MAX } },
	};
	ssize_t size = fd < 0 || send(fd, &request, sizeof(request), 0) < 0
			       ? 0
			       : recv(fd, answer, MAX_ANSWER, MSG_DONTWAIT);
	struct reader all = reader__of(answer, MAX(size, 0));
	struct reader head = reader__slice(&all, sizeof(struct nlmsghdr));

	reader__bytes(&head, offsetof(struct nlmsghdr, nlmsg_type));
	if (reader__u16(&head) != SOCK_DIAG_BY_FAMILY)
		return (struct reader){};
	for (reader__bytes(&all, sizeof(struct unix_diag_msg)); reader__left(&all);) {
		u16 length = reader__u16(&all), type = reader__u16(&all);
		struct reader value = reader__slice(&all, length - sizeof(struct nlattr));

		if (type == wanted)
			return value;
		reader__bytes(&all, NLA_ALIGN(length) - length);
	}
	return (struct reader){};
}

u64 unix_socket__peer(u64 inode, struct strbuf *path)
{
	u8 answer[MAX_ANSWER];
	struct reader value = ask(inode, UDIAG_SHOW_PEER, UNIX_DIAG_PEER, answer);
	u32 peer = reader__u32(&value);

	value = peer ? ask(peer, UDIAG_SHOW_NAME, UNIX_DIAG_NAME, answer) : (struct reader){};
	/* An abstract name begins with a NUL, and a path ends in one. */
	if (reader__left(&value) && !*value.at) {
		strbuf__putc(path, '@');
		reader__bytes(&value, 1);
	}
	if (reader__left(&value))
		text__put_bytes(path, value.at,
				strnlen((const char *)value.at, reader__left(&value)));
	return peer;
}
