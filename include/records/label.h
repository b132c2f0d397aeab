/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* The file, peer or name that an event is about. */
#pragma once

#include "record.h"

enum label_form {
	LABEL_BYTES,	 /* a path or a name, as it is */
	LABEL_DENTRY,	 /* the parts of a path, innermost first, each ended by a NUL */
	LABEL_DELETED,	 /* the same, of a file that has no link any more */
	LABEL_CUT,	 /* the same, without the outer parts */
	LABEL_ANONYMOUS, /* the kind of an anonymous inode: "[eventfd]" */
	LABEL_PIPE,	 /* an inode number */
	LABEL_SOCKET,	 /* the same */
	LABEL_ADDRESS,	 /* a struct sockaddr */
	LABEL_LATIN1,	 /* the characters of a str, by their width */
	LABEL_UCS2,
	LABEL_UCS4,
};

#define MAX_PATH_LABEL 4096
#define MAX_NAME_LABEL 1024

/* What the thread's next event is about. detail: LABEL_*. Only `size` bytes count. */
struct label_record {
	struct record head;
	__u64 size;
	__u8 bytes[];
};
