// SPDX-License-Identifier: GPL-2.0
#include <linux/mm.h>
#include <linux/vmalloc.h>

#include "buffer.h"
#include "compat/compat.h"

static void wake_reader(struct irq_work *work)
{
	wake_up_interruptible(&container_of(work, struct bt_buffer, waker)->waiters);
}

int bt_buffer_init(struct bt_buffer *buffer, size_t size)
{
	*buffer = (struct bt_buffer){ .size = size, .waker = IRQ_WORK_INIT(wake_reader) };
	raw_spin_lock_init(&buffer->lock);
	init_waitqueue_head(&buffer->waiters);
	buffer->header = vmalloc_user(PAGE_SIZE + size);
	buffer->reader = vmalloc_user(PAGE_SIZE);
	if (!buffer->header || !buffer->reader) {
		bt_buffer_free(buffer);
		return -ENOMEM;
	}
	*buffer->header = (struct brtally_ring){
		.magic = BRTALLY_RING_MAGIC,
		.version = BRTALLY_RING_VERSION,
		.header_size = sizeof(*buffer->header),
		.data_offset = PAGE_SIZE,
		.data_size = size,
	};
	return 0;
}

void bt_buffer_free(struct bt_buffer *buffer)
{
	irq_work_sync(&buffer->waker);
	vfree(buffer->header);
	vfree(buffer->reader);
}

int bt_buffer_map(struct bt_buffer *buffer, struct vm_area_struct *vma)
{
	/* A private copy of a page would go stale. */
	if (!(vma->vm_flags & VM_MAYSHARE))
		return -EINVAL;
	if (vma->vm_pgoff == BRTALLY_READER_OFFSET >> PAGE_SHIFT)
		return remap_vmalloc_range(vma, buffer->reader, 0);
	if (vma->vm_flags & VM_WRITE)
		return -EPERM;
	bt_vma_forbid_writes(vma);
	return remap_vmalloc_range(vma, buffer->header, vma->vm_pgoff);
}

size_t bt_buffer_unread(const struct bt_buffer *buffer)
{
	/* Pairs with the reader's release: it is done with what lies below the tail. */
	u64 tail = smp_load_acquire(&buffer->reader->tail);

	return min_t(u64, READ_ONCE(buffer->head) - tail, buffer->size);
}

static void *advance(struct bt_buffer *buffer, enum brtally_type type, u16 cpu, size_t size)
{
	struct brtally_record *record = (void *)buffer->header + PAGE_SIZE +
					(buffer->head & (buffer->size - 1));

	*record = (struct brtally_record){ size, type, cpu };
	WRITE_ONCE(buffer->head, buffer->head + size);
	return record + 1;
}

static bool put(struct bt_buffer *buffer, enum brtally_type type, u16 cpu,
		const struct bt_body *body, size_t limit)
{
	size_t used = body->start_size + body->rest_size, padded = ALIGN(used, sizeof(u64));
	size_t to_end = buffer->size - (buffer->head & (buffer->size - 1));
	size_t size = sizeof(struct brtally_record) + padded;
	size_t filler = size > to_end ? to_end : 0;
	void *at;

	if (bt_buffer_unread(buffer) + filler + size > limit)
		return false;
	if (filler)
		advance(buffer, BRTALLY_PAD, 0, filler);
	at = advance(buffer, type, cpu, size);
	memcpy(at, body->start, body->start_size);
	memcpy_and_pad(at + body->start_size, padded - body->start_size, body->rest,
		       body->rest_size, 0);
	/* Pairs with the reader's acquire. */
	smp_store_release(&buffer->header->head, buffer->head);
	return true;
}

static bool write_within(struct bt_buffer *buffer, enum brtally_type type, u16 cpu,
			 const struct bt_body *body, size_t limit)
{
	const struct bt_body lost = { &buffer->lost, .start_size = sizeof(buffer->lost) };
	unsigned long flags;
	bool done = false;

	raw_spin_lock_irqsave(&buffer->lock, flags);
	if (!memcmp(&buffer->lost, &buffer->reported, sizeof(buffer->lost)) ||
	    put(buffer, BRTALLY_LOST, 0, &lost, limit)) {
		buffer->reported = buffer->lost;
		done = put(buffer, type, cpu, body, limit);
	}
	raw_spin_unlock_irqrestore(&buffer->lock, flags);
	return done;
}

bool bt_buffer_write(struct bt_buffer *buffer, enum brtally_type type, const struct bt_body *body)
{
	return write_within(buffer, type, 0, body, buffer->size);
}

void bt_buffer_offer(struct bt_buffer *buffer, enum brtally_type type, const struct bt_body *body)
{
	size_t before = bt_buffer_unread(buffer), mark = buffer->size / 8;

	if (!write_within(buffer, type, raw_smp_processor_id(), body, buffer->size - mark))
		bt_buffer_lose(buffer, 0, 1);
	/* A slice may have struck the scheduler, so it cannot wake anyone itself. */
	else if (before / mark != bt_buffer_unread(buffer) / mark)
		irq_work_queue(&buffer->waker);
}

void bt_buffer_lose(struct bt_buffer *buffer, unsigned int intervals, unsigned int records)
{
	unsigned long flags;

	raw_spin_lock_irqsave(&buffer->lock, flags);
	buffer->lost.intervals += intervals;
	buffer->lost.records += records;
	WRITE_ONCE(buffer->header->lost_intervals, buffer->lost.intervals);
	WRITE_ONCE(buffer->header->lost_records, buffer->lost.records);
	raw_spin_unlock_irqrestore(&buffer->lock, flags);
}
