/* SPDX-License-Identifier: GPL-2.0 WITH Linux-syscall-note */
/*
 * What /sys/kernel/debug/brtally/snapshot reads as, and what captures keep: all that
 * the views are made from. docs/reference/captures.md is its guide.
 *
 * It is a stream of the ring's struct brtally_record, with types of its own. Numbers are
 * little-endian. Structures only grow at their ends, and readers skip records of unknown
 * types. Any other change, such as a new kind or flag, raises BRTALLY_SNAPSHOT_VERSION.
 */
#ifndef BRTALLY_UAPI_SNAPSHOT_H
#define BRTALLY_UAPI_SNAPSHOT_H

#include "brtally_ring.h"

#define BRTALLY_SNAPSHOT_MAGIC		0x70616e73796c6174ULL	/* "talysnap" */
#define BRTALLY_SNAPSHOT_VERSION	1

/* In the order in which they come. */
enum brtally_snapshot_type {
	BRTALLY_SNAP_HEAD = 0x100,	/* struct brtally_head */
	BRTALLY_SNAP_SYMBOL,		/* struct brtally_name; they are numbered from 1 */
	BRTALLY_SNAP_COUNTS,		/* struct brtally_array of struct brtally_count */
	BRTALLY_SNAP_LOSS,		/* struct brtally_gap */
	BRTALLY_SNAP_COMMENTS,		/* the lines that start each histogram, and a NUL */
	/*
	 * struct brtally_bytes: the kernel code that has the name and the place of symbol number
	 * @space, as it is when the snapshot is read. Flight recordings have their own.
	 */
	BRTALLY_SNAP_FUNCTION,

	/* Flight recordings. Each has the records up to the next. */
	BRTALLY_SNAP_IRQ_ENTRIES,	/* struct brtally_array of __u64: where interrupts arrive */
	BRTALLY_SNAP_RECORDING,		/* struct brtally_recording */
	BRTALLY_SNAP_CODE,		/* struct brtally_code */
	BRTALLY_SNAP_NAME,		/* struct brtally_name */
	BRTALLY_SNAP_WINDOW,		/* struct brtally_window */
	BRTALLY_SNAP_PACKETS,		/* struct brtally_bytes: more of that window's trace */

	BRTALLY_SNAP_END,		/* no body */

	/* The command adds these, after the end. */
	BRTALLY_SNAP_OBJECT,		/* struct brtally_object */
	BRTALLY_SNAP_SECTION,		/* struct brtally_bytes: the name of one in it, and NUL */
	/*
	 * struct brtally_bytes: those at offset @addr in a file of user code. Together they are
	 * its headers, notes and symbols. The first has none, and its offset is the file's size.
	 */
	BRTALLY_SNAP_ELF,
};

struct brtally_head {
	__u64 magic;
	__u32 version;
	__u32 reserved;
};

/* Kernel text has a version, which grows whenever code changes. */
struct brtally_versions {
	__u64 first, last;
};

struct brtally_name {
	__u64 start;		/* of a file: where its first byte would be */
	struct brtally_versions versions;	/* of a BRTALLY_SNAP_NAME */
	__u32 size;		/* of a file: a number that tells it from others at its path */
	__u32 next;		/* the symbol that execution falls into, or 0 */
	__u32 flags;
	__u32 name_offset;	/* from the start of this structure, of strings that end in NUL */
	__u32 module_offset;
	__u32 reserved;
};

#define BRTALLY_NAME_FILE	0x1	/* a file of user code */
#define BRTALLY_NAME_REPORT	0x2	/* a function that only reports bugs */
#define BRTALLY_NAME_NONE	0x4	/* this code had no name */

/* One key can come in several entries, which add up. */
struct brtally_count {
	__u64 from, to;
	__u64 count;
	__u32 from_symbol, to_symbol;	/* 0 for none; a run's are at its first and last bytes */
	__u32 kind;			/* enum brtally_edge_kind, or one of these */
	__u32 flags;
};

enum brtally_count_kind {
	/* The branch at @from, or an unknown one if that is 0, reached @to through a thunk. */
	BRTALLY_THUNK_CALL = BRTALLY_FAR_RETURN + 1,
	BRTALLY_THUNK_JUMP,
	BRTALLY_TAKEN_OUT,	/* to code outside the CPU's IP filter; it is no edge */
	BRTALLY_ENTRY,		/* an interrupt, a fault or the start of tracing led to @to */
	/* Instructions ran from @from on. Bit n of @to is set if one ends at @from + n. */
	BRTALLY_RUN,		/* the last is a branch */
	BRTALLY_RUN_OPEN,	/* the next one was due */
};

#define BRTALLY_COUNT_INTO_THUNK	0x1
#define BRTALLY_COUNT_IN_THUNK		0x2
#define BRTALLY_COUNT_FROM_OUTSIDE	0x4	/* of `filter`; it only names a caller */
#define BRTALLY_COUNT_TO_OUTSIDE	0x8

/* The windows of all CPUs at one moment. */
struct brtally_recording {
	__u64 time_ns, tsc;	/* that moment by the kernel log's clock, and by the TSC */
	__u64 oldest_version;	/* trace that ran under older text cannot be read */
	__u32 number;		/* 0 for the present, which has no CPU and no cause */
	__u32 cpu;		/* that triggered */
	__u32 flags;
	__u32 reserved;
	char cause[128];	/* ends in NUL */
};

#define BRTALLY_RECORDING_UNWATCHED	0x1	/* code may have changed unseen */

/*
 * Where several pieces of code, or several names, hold an address in some version, the one
 * whose versions end first is right; of those, the one that comes first.
 */
struct brtally_code {
	__u64 start;
	struct brtally_versions versions;
	__u32 size;
	__u32 bytes_offset;	/* from the start of this structure; 0 if the code is unreadable */
};

struct brtally_window {
	__u64 newest_version;
	__u64 switch_ip;	/* of an instruction that runs at each task switch, or 0 */
	__u64 end_ip;
	__u32 ending;		/* enum brtally_ending */
	__u32 cpu;
	__u32 flags;
	__u32 tsc_khz;
	__u32 tsc_ticks, ctc_ticks;	/* EBX and EAX of CPUID 0x15 */
	__u8 mtc_period, nominal_ratio;
	__u8 family, model, stepping;
	__u8 reserved[3];
	__u32 setup_flags;	/* these are as in struct brtally_setup */
	__u32 nr_ranges;
	struct {
		__u64 first, last;
	} ranges[4];
};

#define BRTALLY_WINDOW_SILENT	0x1	/* the CPU did not answer; only @cpu is set */

enum brtally_ending {
	BRTALLY_END_AT_FREEZE,
	BRTALLY_END_AT_CALL,		/* of report code, or of the function at @end_ip */
	BRTALLY_END_AT_INTERRUPT,	/* that struck at @end_ip, or if that is 0 anywhere */
};

struct brtally_object {
	__u32 kind;		/* enum brtally_object_kind */
	__u32 name_offset;	/* as in struct brtally_name */
	__u32 build_id_offset;	/* in hex, or empty */
	__u32 reserved;
};

enum brtally_object_kind {
	BRTALLY_KERNEL,
	BRTALLY_MODULE,
	BRTALLY_FILE,
};

#endif
