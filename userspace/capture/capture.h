/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Reads a capture; docs/reference/captures.md has the format. All that these calls return has been
 * checked: sizes, indexes and strings can be trusted. They die and name the cause if a capture
 * is truncated, corrupted or too new.
 */
#ifndef BRTALLY_CAPTURE_CAPTURE_H
#define BRTALLY_CAPTURE_CAPTURE_H

#include <linux/seq_file.h>

#include "lib/file.h"
#include "lib/ring.h"
#include "view/profile.h"

/* Parts that are streams of the ring's records. */
#define BT_PART_INTERVALS	"intervals"	/* all but edges and raw trace */
#define BT_PART_TRACE		"trace"		/* the raw trace, from BRTALLY_SETUP on */

enum bt_object_kind {
	BT_OBJECT_KERNEL,
	BT_OBJECT_MODULE,
	BT_OBJECT_FILE,		/* of user code */
};

struct bt_section {
	char *name;
	u64 address;
};

/* Something that was linked on its own. */
struct bt_object {
	enum bt_object_kind kind;
	char *name;			/* the kernel's release, a module's name, or a path */
	char *build_id;			/* in hex; "" if it is not known */
	struct bt_section *sections;	/* where a module's lay; the kernel has only "_text" */
	size_t nr_sections;
	/* A file with only its headers, notes and symbols, for lib/elf_file.h; or no bytes. */
	struct bt_file elf;
};

struct bt_capture {
	char *path;
	struct bt_profile profile;	/* with symbols; at least BT_NO_SYMBOL is there */
	u64 loss[BT_NR_LOSSES];		/* a reason that this release lacks is BT_LOSS_BAD_TRACE */
	char *comments;			/* the lines that start each histogram, but the last */
	struct bt_object *objects;
	size_t nr_objects;
	struct bt_flight *flight;	/* see flight.h; NULL without flight recordings */
	struct bt_parts *parts;
	u8 **codes;			/* see bt_capture_code() */
	size_t nr_codes;
};

/* Whether @path is meant to be a capture, be it sound or not. This one never dies. */
bool bt_is_capture(const char *path);

void bt_capture_open(struct bt_capture *capture, const char *path);
void bt_capture_close(struct bt_capture *capture);

/* The object of that kind and name, or NULL. Any kernel matches if @name is NULL. */
const struct bt_object *bt_capture_object(const struct bt_capture *capture,
					  enum bt_object_kind kind, const char *name);

/*
 * All bytes of the kernel function with that number in the profile, as they were when the
 * counts were saved. NULL if it had gone by then, and in flight mode; see flight.h for that.
 */
const u8 *bt_capture_code(const struct bt_capture *capture, u32 symbol);

/*
 * A part that is text, to free(), or NULL if the capture lacks it: "working_set", "stats",
 * "caps", "settings" or "info". All but the first are `key value` lines.
 */
char *bt_capture_text(const struct bt_capture *capture, const char *part);

/* The value of @key in such a part, to free(), or NULL. */
char *bt_capture_value(const struct bt_capture *capture, const char *part, const char *key);

/* The same for @text that is such lines. */
char *bt_text_value(const char *text, const char *key);

/* The rows of the `edges` view, to free(). Returns how many there are. */
size_t bt_capture_edges(const struct bt_capture *capture, struct bt_record **edges);

/* Prints "edges", "branches", "functions" or "calls" as debugfs did; false for other names. */
bool bt_capture_show(struct seq_file *m, const struct bt_capture *capture, const char *view);
bool bt_capture_show_apart(struct seq_file *rows, struct seq_file *comments,
			   const struct bt_capture *capture, const char *view);

struct bt_stream;

/* Returns NULL if the capture lacks @part. Memory does not grow with its length. */
struct bt_stream *bt_capture_stream(const struct bt_capture *capture, const char *part);

/* As bt_ring_next(); NULL at the end. Symbol numbers are the ring's, and may be unknown. */
const struct brtally_record *bt_stream_next(struct bt_stream *stream);
void bt_stream_close(struct bt_stream *stream);

#endif
