/* SPDX-License-Identifier: MIT */
/* Headers that a user gives. They may be secret, so no error quotes one. */
#pragma once

#include "base/vec.h"

/* Each is "Name: value". */
typedef VEC(char *) header_list;

/* `origin` says where it is from, for an error. */
int headers__add(header_list *headers, const char *name, const char *value, const char *origin);

/* One on each line, but for blank ones and comments. */
int headers__read_file(header_list *headers, const char *path);

/* "name=value,name=value" with %-escapes, as OpenTelemetry's variables have it; it may be unset. */
int headers__read_variable(header_list *headers, const char *variable);

void headers__free(header_list *headers);
