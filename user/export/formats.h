/* SPDX-License-Identifier: MIT */
/* The rows of the table in export.h, one file each. */
#pragma once

#include "model/sink.h"

struct sink *perfetto__open(struct catalog *catalog, FILE *out);
struct sink *chrome__open(struct catalog *catalog, FILE *out);
struct sink *flamegraph__open(struct catalog *catalog, FILE *out);
struct sink *folded__open(struct catalog *catalog, FILE *out);
struct sink *speedscope__open(struct catalog *catalog, FILE *out);
struct sink *pprof__open(struct catalog *catalog, FILE *out);
struct sink *pstats__open(struct catalog *catalog, FILE *out);
