/* SPDX-License-Identifier: GPL-2.0 */
/* A trace and all that decoding it takes, whatever form it came in. */
#ifndef BRTALLY_LIB_TRACE_H
#define BRTALLY_LIB_TRACE_H

#include <linux/sizes.h>
#include <linux/types.h>

#include "decode/etm/unit.h"
#include "decode/pt.h"
#include "file.h"
#include "image.h"

/* All zero if the CPU is not known. */
struct bt_cpu {
	unsigned int family, model, stepping;
};

struct bt_filter {
	unsigned int nr;
	struct {
		u64 first, last;
	} ranges[BT_PT_MAX_RANGES];
};

enum bt_format {
	BT_FORMAT_PT,
	BT_FORMAT_ETM,		/* the stream of one trace unit */
	BT_FORMAT_FRAMES,	/* CoreSight frames from memory */
	BT_FORMAT_PORT,		/* CoreSight frames from a trace port */
};

struct bt_chunk {
	const u8 *bytes;	/* in a mapped file */
	size_t size;
	bool after_gap;		/* it does not continue the chunk before */
};

/* An ETMv4 or ETE trace unit. */
struct bt_source {
	struct bt_etm_regs regs;
	struct bt_etm_unit unit;
	u8 id;
};

/* What one trace buffer took in, in order. */
struct bt_buffer {
	char *name;		/* one word; "" if there can be no other buffer */
	enum bt_format format;
	struct bt_chunk *chunks;
	size_t nr_chunks;
	struct bt_source *sources;	/* their IDs differ */
	size_t nr_sources;
	bool has_messages;	/* from an STM or ITM, under IDs of their own */
};

struct bt_trace {
	char *path;		/* for messages */
	struct bt_buffer *buffers;
	size_t nr_buffers;
	struct bt_image image;
	char *kallsyms;		/* the path of the kernel's symbols, or NULL */
	struct bt_cpu cpu;
	struct bt_filter filter;
	bool no_ret_compression;	/* it is known to have been off */
	const char *no_flow;	/* why only packets can be had from it, or NULL */
	u64 loss[BT_NR_LOSSES];	/* that the recorder has noted */
	bool keep_resident;	/* else what was read is let go of, to spare memory */
	u64 max_threads;	/* for decoding; 0 means 1 */
	size_t decoder_memory;	/* for each of those, with Intel PT; 0 means the default */
	struct bt_files files;
};

/* How a pass over a trace went. Start with it zeroed. */
struct bt_outcome {
	u64 loss[BT_NR_LOSSES];
	/* The latest BT_LOSS_NO_CODE or BT_LOSS_BAD_TRACE. @error_ip is 0 if not known. */
	const char *error;
	u64 error_offset;
	u64 error_ip;
	const struct bt_buffer *error_buffer;
	const struct bt_source *error_source;
	/* Where the pass is, for the next error. Either may be NULL. */
	const struct bt_buffer *buffer;
	const struct bt_source *source;
	u64 evictions;		/* times that a PT decoder ran out of room */
	bool synced;		/* else nothing could be decoded */
};

/*
 * Opens a trace folder, a snapshot or a perf.data, or dies and names the cause. The
 * programs that a perf.data names are looked for under @symfs, unless that is NULL.
 */
void bt_trace_open(struct bt_trace *trace, const char *path, const char *symfs);
void bt_trace_close(struct bt_trace *trace);

/* The result is good until the next call. */
struct bt_buffer *bt_trace_add_buffer(struct bt_trace *trace, enum bt_format format,
				      const char *name);
void bt_buffer_add(struct bt_buffer *buffer, const u8 *bytes, size_t size, bool after_gap);

/* Returns false, and adds nothing, if the ID is taken. */
bool bt_buffer_add_source(struct bt_buffer *buffer, const struct bt_source *source);

u64 bt_buffer_size(const struct bt_buffer *buffer);

/* The most that is fed at once. */
#define BT_MAX_PIECE	SZ_128K

/* Hands all of @buffer to @take, piece by piece. Calls @end at each gap, and last. */
void bt_buffer_feed(const struct bt_trace *trace, const struct bt_buffer *buffer,
		    void (*take)(void *ctx, const u8 *bytes, size_t size), void (*end)(void *ctx),
		    void *ctx);

/* The same for the pieces and gaps that begin in [@from, @to), and without the last call. */
void bt_buffer_feed_range(const struct bt_trace *trace, const struct bt_buffer *buffer, u64 from,
			  u64 to, void (*take)(void *ctx, const u8 *bytes, size_t size),
			  void (*end)(void *ctx), void *ctx);

u32 bt_trace_errata(const struct bt_trace *trace);

void bt_outcome_error(struct bt_outcome *outcome, enum bt_loss loss, const char *error,
		      u64 offset, u64 ip);

/* Adds what a decoder has counted. @error may be NULL. */
void bt_outcome_add(struct bt_outcome *outcome, const u64 loss[BT_NR_LOSSES], const char *error,
		    u64 offset, u64 ip);

/*
 * Ends a view: flushes it, and prints its comments to standard error. Dies if the
 * view was not written or nothing could be decoded.
 */
void bt_outcome_report(struct bt_outcome *outcome, const struct bt_trace *trace);

#endif
