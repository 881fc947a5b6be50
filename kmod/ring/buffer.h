/* SPDX-License-Identifier: GPL-2.0 */
/* The memory of one reader's ring, and writing records into it. */
#ifndef BRTALLY_RING_BUFFER_H
#define BRTALLY_RING_BUFFER_H

#include <linux/irq_work.h>
#include <linux/mm_types.h>
#include <linux/sizes.h>
#include <linux/spinlock.h>
#include <linux/wait.h>

#include "../../uapi/brtally_ring.h"

#define BT_BUFFER_MIN_SIZE	SZ_64K
#define BT_BUFFER_MAX_SIZE	SZ_1G

/* The most bytes in the body of a record. */
#define BT_MAX_BODY		SZ_8K

struct bt_buffer {
	/* User space can see all of @header, and write all of @reader. */
	struct brtally_ring *header;
	struct brtally_reader *reader;
	size_t size;

	raw_spinlock_t lock;		/* guards writing; slices take it */
	u64 head;
	struct brtally_lost lost, reported;

	wait_queue_head_t waiters;
	struct irq_work waker;
};

/* The body of a record: @start, then @rest. */
struct bt_body {
	const void *start, *rest;
	size_t start_size, rest_size;
};

/* @size is a power of two within the limits. Returns 0 or -ENOMEM. */
int bt_buffer_init(struct bt_buffer *buffer, size_t size);
void bt_buffer_free(struct bt_buffer *buffer);

int bt_buffer_map(struct bt_buffer *buffer, struct vm_area_struct *vma);

/* The rest do not sleep, and suit any context but an NMI. */

/* Returns false, and writes nothing, for want of room. */
bool bt_buffer_write(struct bt_buffer *buffer, enum brtally_type type, const struct bt_body *body);

/* For this CPU's raw trace, which leaves some room for counts. What does not fit is lost. */
void bt_buffer_offer(struct bt_buffer *buffer, enum brtally_type type, const struct bt_body *body);

void bt_buffer_lose(struct bt_buffer *buffer, unsigned int intervals, unsigned int records);

/* A reader that has written a wild tail finds its ring full. */
size_t bt_buffer_unread(const struct bt_buffer *buffer);

#endif
