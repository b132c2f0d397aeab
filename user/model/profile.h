/* SPDX-License-Identifier: MIT */
/*
 * The merged call tree of each process, built from events or from a snapshot of the BPF maps.
 * Every table, graph and aggregate export reads it.
 */
#pragma once

#include "model/durations.h"
#include "model/event.h"

typedef u32 node_ref; /* 0: no node. A parent's number is lower than its children's. */

/* An estimate of a time without the tracer. */
struct net_time {
	u64 total_ns, off_cpu_ns;
	double variance;
};

/* All of it includes what the function called. */
struct node_stats {
	u64 calls, resumes;
	u64 total_ns, off_cpu_ns; /* in a sampled profile, estimates */
	u64 suspended_ns;	  /* between a generator's stretches; no part of total_ns */
	u64 min_ns, max_ns;	  /* of calls that were seen whole; 0 if none was */
	u64 samples;
	struct net_time net;
};

struct node {
	function_ref function; /* means nothing in a root */
	u32 line;	       /* 0 unless the profile tells lines apart */
	node_ref parent, first_child, next_sibling;
	struct node_stats stats;
	struct evidence *evidence; /* one of each kind, without that of its callees; or NULL */
	struct latency *latency;   /* of those calls */
};

/* The top of one tree. Its node stands for the process or thread, not for a function. */
struct profile_root {
	node_ref node;
	u32 pid;
	u32 tid;	   /* 0 unless the profile tells threads apart */
	const char *label; /* the process's command line; in the catalog */
	const char *name;  /* the thread's, if it has one; likewise */
};

enum profile_times {
	TIMES_MEASURED,
	TIMES_BOTH, /* the nodes have `net` too */
	TIMES_NET,  /* and their other two times are copies of that */
};

struct profile {
	struct catalog *catalog;
	enum call_mode mode;
	bool unfolded; /* for its views: --nest-libcall */
	bool focused;  /* -F has taken the callers away */
	bool grouped;  /* by --group-by */
	enum profile_times times;
	VEC(struct node) nodes;
	VEC(struct profile_root) roots;
	struct hashmap children, lines, roots_by_id; /* private */
};

struct profile *profile__new(struct catalog *catalog);
void profile__free(struct profile *profile);
DEFINE_CLEANUP(struct profile *, profile__free)

/* An empty one with the same catalog, for the same kind of figures. */
struct profile *profile__new_like(const struct profile *other);

/* Both add what is missing, which moves the others. */
struct profile_root *profile__root(struct profile *profile, u32 pid, u32 tid);
node_ref profile__child(struct profile *profile, node_ref parent, function_ref function, u32 line);

/*
 * Merges figures into one node; `latency` may be NULL. A root has no figures of its own: this keeps
 * its time and samples the sum of its children's.
 */
void profile__add(struct profile *profile, node_ref ref, const struct node_stats *stats,
		  const struct latency *latency);

/* The same into each node of a stack below `top`. An empty one counts as the outside mark. */
void profile__add_stack(struct profile *profile, node_ref top, stack_ref ref, bool by_line,
			const struct node_stats *stats);

void profile__add_evidence(struct profile *profile, node_ref ref, enum evidence_kind kind,
			   const struct evidence *evidence);

static inline struct node *profile__node(const struct profile *profile, node_ref ref)
{
	return &profile->nodes.items[ref];
}

static inline const struct function *profile__function(const struct profile *profile, node_ref ref)
{
	return catalog__function(profile->catalog, profile__node(profile, ref)->function);
}

/* The node's figures, less its children's share of the times and samples. */
struct node_stats profile__self(const struct profile *profile, node_ref ref);

static inline u64 profile__self_ns(const struct profile *profile, node_ref ref)
{
	return profile__self(profile, ref).total_ns;
}

/* Add another profile's root with its label, and one of its nodes with its figures. */
node_ref profile__copy_root(struct profile *profile, const struct profile_root *other);
node_ref profile__copy_node(struct profile *profile, node_ref parent, const struct node *other);

/* Adds all of another profile with the same catalog. */
void profile__merge(struct profile *profile, const struct profile *other);

/*
 * For a finished profile of exact calls, in which a process that had to be sampled has times and no
 * calls. Makes it a sampled one if that holds for all of them.
 */
void profile__settle_mode(struct profile *profile);

/* For catalog__rotate(). */
void profile__keep(const struct profile *profile);

/* Orders every node's children by total time, longest first. */
void profile__sort(struct profile *profile);

/*
 * Walks the nodes below `top`, parents first, and returns 0 after the last. Start with `ref` at
 * `top`; `depth` goes up and down with the walk. profile__skip() leaves out what is below `ref`.
 */
node_ref profile__next(const struct profile *profile, node_ref top, node_ref ref, u32 *depth);
node_ref profile__skip(const struct profile *profile, node_ref top, node_ref ref, u32 *depth);

static inline void net_time__add(struct net_time *sum, struct net_time net)
{
	sum->total_ns += net.total_ns;
	sum->off_cpu_ns += net.off_cpu_ns;
	sum->variance += net.variance;
}

/* Whether its standard error is over a third of it. */
static inline bool net_time__is_vague(struct net_time net)
{
	return 9 * net.variance > (double)net.total_ns * (double)net.total_ns;
}

void node_stats__add(struct node_stats *sum, const struct node_stats *stats);

static inline u64 node_stats__percentile(const struct node_stats *stats,
					 const struct latency *latency, u32 percent)
{
	return latency__percentile(latency, percent, stats->min_ns, stats->max_ns);
}
