/* SPDX-License-Identifier: GPL-2.0 WITH Linux-syscall-note */
/*
 * What the module keeps for crash dumps, so that its flight recordings can be read
 * without debug information. docs/reference/captures.md is its guide.
 *
 * A reader finds struct brtally_crash at the start of a page in the module area, by its
 * magic and its own address. All addresses are kernel virtual ones. Structures only grow at
 * their ends. Any other change raises BRTALLY_CRASH_VERSION.
 */
#ifndef BRTALLY_UAPI_CRASH_H
#define BRTALLY_UAPI_CRASH_H

#include "brtally_snapshot.h"

#define BRTALLY_CRASH_MAGIC	0x706d7564796c6174ULL	/* "talydump" */
#define BRTALLY_CRASH_VERSION	1

/*
 * The text of a version is live text, with the changes of that and all later versions
 * undone. Change n, from tail up to head, is at index n % @nr_changes.
 */
struct brtally_crash_journal {
	__u64 head, tail;	/* each is the address of a __u64 */
	__u64 oldest;		/* likewise: no earlier version can be read */
	__u64 is_kept;		/* the address of a byte; no version can be read if that is 0 */
	__u64 changes, data;	/* the addresses of two rings */
	__u32 nr_changes, change_size;
	__u64 data_size;
};

struct brtally_change {
	__u64 addr;
	__u64 version;
	__u64 data;	/* how much data came before */
	__u32 size;	/* of the code */
	__u16 length;	/* of the data, which never wraps */
	__u8 kind;	/* enum brtally_change_kind */
	__u8 reserved;
};

enum brtally_change_kind {
	BRTALLY_PATCHED,	/* the data is the old code */
	BRTALLY_VANISHED,	/* likewise, or there is none; the code's names go with it */
	BRTALLY_NAMED,		/* the data is a name and a module; entered before their code */
};

/* The offsets in struct module of an address and of its __u32 size. */
struct brtally_crash_region {
	__u32 base, size;
};

/* Offsets in the kernel's structures, which differ from build to build. */
struct brtally_crash_layout {
	__u32 module_list, module_name, module_kallsyms;
	__u32 symtab, num_symtab, strtab;		/* in struct mod_kallsyms */
	struct brtally_crash_region text, init_text, rodata;
	__u32 bpf_list, bpf_start, bpf_end, bpf_name;	/* in struct bpf_ksym */
};

struct brtally_crash {
	__u64 magic;
	__u64 self;
	__u32 version;
	__u32 size;		/* of this structure */

	/* Each is 0, or the address of a struct brtally_crash_recording. One can come twice. */
	__u64 recordings[8];

	/* The rest is set once there has been a recording. */
	struct brtally_crash_journal journal;
	struct brtally_crash_layout layout;
	__u64 module;		/* a struct module in the kernel's list */
	__u64 modules_start;	/* the head of that list is its one entry below this */
	__u64 irq_entries;	/* the address of an array of __u64: where interrupts arrive */
	__u64 nr_irq_entries;
};

struct brtally_crash_recording {
	struct brtally_recording about;	/* but for its oldest version, which is the journal's */
	/*
	 * 0, or the address of a string: the names of functions that only report bugs, parted
	 * by spaces. A '*' at the end of one stands for anything.
	 */
	__u64 report_code;
	__u64 tracks;			/* the address of the first struct brtally_crash_track */
	__u32 nr_tracks, track_stride;
};

struct brtally_crash_track {
	struct brtally_window about;
	__u64 trace, size;	/* both 0 for a CPU that has not traced, or was silent */
};

#endif
