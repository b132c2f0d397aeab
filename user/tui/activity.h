/* SPDX-License-Identifier: MIT */
/*
 * The sink behind top. It keeps the last few intervals of a capture, each as a profile, and the
 * processes that run or that appear in those. So its size does not grow with time.
 */
#pragma once

#include "model/filter/filter.h"
#include "tui/scene.h"

struct activity;

/* A scene covers the last `intervals`, as the filter selects them. Free it as a sink. */
struct activity *activity__new(size_t intervals, const struct filter *filter);
struct sink *activity__sink(struct activity *activity);

/* Before each capture: forgets everything. */
void activity__begin(struct activity *activity, struct catalog *catalog);

/* The profile of the interval under way, for a snapshot to add to. */
struct profile *activity__interval(struct activity *activity);

/*
 * Ends that interval; the caller frees the scene. Processes that were announced by `ready`, or at
 * any time if that is 0, were running before, unseen.
 */
struct scene *activity__cut(struct activity *activity, u64 ready, u64 now);

/* For catalog__rotate(). */
void activity__keep(const struct activity *activity);

/* Forgets the intervals that have ended. */
void activity__reset(struct activity *activity);
