/* SPDX-License-Identifier: MIT */
/* Shows the simple values of another process as Python would, without running any of its code. */
#pragma once

#include "base/strbuf.h"
#include "python/live/remote.h"

/* Appends None, True, 12, 1.5, 'text' or b'bytes', cut short if long; for the rest, <TypeName>. */
void repr__put(struct remote *remote, u64 object, struct strbuf *out);

/* Appends null, true, 12, 1.5 or "text"; for the rest, a string with what repr__put() gives. */
void repr__put_json(struct remote *remote, u64 object, struct strbuf *out);
