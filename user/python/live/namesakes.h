/* SPDX-License-Identifier: MIT */
/* Tells apart functions of one name, by the body and the class that identity.h describes. */
#pragma once

#include "base/strbuf.h"
#include "python/live/remote.h"

/* 0 for a function that has a name of its own. */
u64 namesakes__body(struct remote *remote, u64 code);

/* The type of a frame's first argument. */
u64 namesakes__self_type(struct remote *remote, u64 frame);

/* Appends the name of the class, if the code is a generated method of that type. */
void namesakes__put_class(struct remote *remote, u64 code, u64 self_type, struct strbuf *out);
