/* SPDX-License-Identifier: MIT */
/*
 * Estimates what the probes cost each process, and keeps that within --max-overhead.
 *
 * A process earns credit as time passes, and pays for each trap. In debt, its call probes are
 * lifted until it has saved enough for a window of tracing that is worth having.
 */
#pragma once

#include "attach/tracee.h"
#include "notification.h"

void budget__charge(struct tracee *tracee, const struct probe_cost *cost);
void budget__resume(struct tracee *tracee);

/* May be called from any thread. */
double budget__overhead(const struct budget *budget);
