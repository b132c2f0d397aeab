/* SPDX-License-Identifier: MIT */
/* The other end of a Unix socket in the tracer's network namespace. */
#pragma once

#include "base/strbuf.h"

/* Its inode, or 0. Appends the path that it is bound to, if it has one. */
u64 unix_socket__peer(u64 inode, struct strbuf *path);
