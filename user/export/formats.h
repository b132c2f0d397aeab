/* SPDX-License-Identifier: MIT */
/* The rows of the table in export.h, one file each. */
#pragma once

#include "export/aggregate.h"

struct sink *perfetto__open(struct catalog *catalog, FILE *out);
struct sink *chrome__open(struct catalog *catalog, FILE *out);
struct sink *speedscope__open(struct catalog *catalog, FILE *out);

aggregate_writer flamegraph__export, folded__export, pprof__export, pstats__export;
