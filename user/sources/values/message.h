/* SPDX-License-Identifier: MIT */
/* What str() gives for an exception with these arguments, unless its class has code for that. */
#pragma once

#include "sources/values/items.h"

char *message__decode(struct reader items, const char *type, const struct known_image *image);
