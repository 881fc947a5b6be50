/* SPDX-License-Identifier: GPL-2.0 WITH Linux-syscall-note */
/*
 * The ring in /sys/kernel/debug/brtally/ring; docs/reference/ring.md is its guide.
 *
 * Each open gets a ring of its own. Offset 0 maps its header and then its data,
 * both read-only. BRTALLY_READER_OFFSET maps the one page that the reader writes.
 *
 * Structures only grow at their ends, and readers skip records of unknown types.
 * Any other change raises BRTALLY_RING_VERSION.
 */
#ifndef BRTALLY_UAPI_RING_H
#define BRTALLY_UAPI_RING_H

#include <linux/types.h>

#define BRTALLY_RING_MAGIC	0x676e6972796c6174ULL	/* "talyring" */
#define BRTALLY_RING_VERSION	1
#define BRTALLY_READER_OFFSET	0x80000000UL

struct brtally_ring {
	__u64 magic;
	__u32 version;
	__u32 header_size;	/* of this structure */
	__u64 data_offset;
	__u64 data_size;	/* a power of two */

	/* Bytes ever written. Read it with acquire order; records below it are whole. */
	__u64 head;
	/* Not 0 while counts wait for room. They follow once the reader has made some and polls. */
	__u64 backlog;

	/* What a reader missed by being slow. A BRTALLY_LOST record tells where. */
	__u64 lost_intervals;	/* their counts come late, summed with those of a later one */
	__u64 lost_records;	/* markers and raw trace, which are gone */

	__u64 reserved[8];	/* 0 */
};

struct brtally_reader {
	/* Bytes ever read. Write it with release order; the kernel reuses what is below it. */
	__u64 tail;
	/* Each start of tracing looks at these. */
	__u64 flags;
};

#define BRTALLY_WANT_TRACE	0x1ULL	/* the raw trace too, with its code */

/* A record is at position % data_size, and never wraps. */
struct brtally_record {
	__u32 size;		/* with this header; a multiple of 8 */
	__u16 type;
	__u16 cpu;		/* for the raw trace; else 0 */
};

enum brtally_type {
	BRTALLY_PAD,		/* no body; fills the data up to its end */
	BRTALLY_SYMBOL,		/* struct brtally_symbol */
	BRTALLY_EDGES,		/* struct brtally_array of struct brtally_edge */
	BRTALLY_RUNS,		/* struct brtally_array of struct brtally_run */
	BRTALLY_INTERVAL,	/* struct brtally_interval */
	BRTALLY_GAP,		/* struct brtally_gap */
	BRTALLY_LOST,		/* struct brtally_lost */
	BRTALLY_MARKER,		/* struct brtally_bytes: what was written to `marker` */
	BRTALLY_CLEAR,		/* no body; counts, gaps, symbols and intervals start anew */

	/* With BRTALLY_WANT_TRACE. Each CPU's records are in the order of its decoding. */
	BRTALLY_SETUP,		/* struct brtally_setup, for all trace that follows */
	BRTALLY_TRACE,		/* struct brtally_bytes: the next packets, cut anywhere */
	BRTALLY_CODE,		/* struct brtally_bytes: the code at @addr from here on */
	BRTALLY_NOTE,		/* struct brtally_bytes: @addr is a note, as if in an MNT packet */
	BRTALLY_TRACE_END,	/* no body; the CPU's next trace does not continue this one */
};

/* A function, or a file of user code. It comes before the first count that names it. */
struct brtally_symbol {
	__u64 start;		/* of a file: where its first byte would be */
	__u32 size;		/* of a file: a number that tells it from others at its path */
	__u32 number;		/* never 0, which stands for code without a name */
	__u32 flags;
	__u32 name_offset;	/* from the start of this structure, of strings that end in NUL */
	__u32 module_offset;
	__u32 reserved;
};

#define BRTALLY_SYMBOL_FILE	0x1

struct brtally_array {
	__u32 nr;
	__u32 entry_size;
	__u64 entries[];
};

/* Counts are increments. One key can come in several entries, which add up. */
struct brtally_edge {
	__u64 from, to;
	__u64 count;
	__u32 from_symbol, to_symbol;
	__u32 kind;		/* enum brtally_edge_kind */
	__u32 reserved;
};

enum brtally_edge_kind {
	BRTALLY_TAKEN,
	BRTALLY_NOT_TAKEN,
	BRTALLY_JUMP,
	BRTALLY_CALL,
	BRTALLY_RETURN,
	BRTALLY_FAR,
	BRTALLY_FAR_RETURN,
};

/* Consecutive instructions ran. */
struct brtally_run {
	__u64 start;
	__u64 count;
	__u32 symbol;		/* at @start */
	__u16 size;
	__u16 instructions;
};

/* The counts since the last such record belong to this interval, and are complete. */
struct brtally_interval {
	__u64 number;		/* from 0; it skips lost intervals */
	__u64 end_ns;		/* CLOCK_MONOTONIC */
	__u32 flags;
	__u32 reserved;
};

#define BRTALLY_INTERVAL_PAUSED	0x1	/* a pause ended it */

/* Trace was lost, so counts are lower bounds. */
struct brtally_gap {
	__u64 count;		/* an increment */
	char reason[32];	/* as in "# exact: no", ending in NUL */
};

/* The header's counters, as they were when there was room again. */
struct brtally_lost {
	__u64 intervals;
	__u64 records;
};

struct brtally_bytes {
	__u64 addr;
	__u32 space;		/* of user code, as notes name it; else 0 */
	__u32 size;
	__u8 bytes[];
};

struct brtally_setup {
	__u32 flags;
	__u32 nr_ranges;	/* of the CPU's IP filter */
	struct {
		__u64 first, last;
	} ranges[4];
};

#define BRTALLY_SETUP_RET_COMPRESSION	0x1
#define BRTALLY_SETUP_CR3_FILTER	0x2
#define BRTALLY_SETUP_USER_CODE		0x4
/* Counts leave out part of the trace, for `filter` or `contexts`. */
#define BRTALLY_SETUP_SELECTIVE		0x8

#endif
