/* SPDX-License-Identifier: MIT */
/* Turns the record of a fatal signal into an event, at the place where things first went wrong. */
#pragma once

#include "capture/stream.h"

int crashes__decode(struct stream *stream, const struct record *record, size_t size);
