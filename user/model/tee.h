/* SPDX-License-Identifier: MIT */
/* A stage that pushes each event into two sinks, and into either also when the other fails. */
#pragma once

#include "model/sink.h"

struct sink *tee__new(struct sink *first, struct sink *second);
