// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/mman.h>
#include <unistd.h>

#include "debugfs.h"
#include "program.h"
#include "ring.h"

static void *map(const struct bt_ring *ring, size_t size, int protection, off_t offset)
{
	void *pages = mmap(NULL, size, protection, MAP_SHARED, ring->fd, offset);

	if (pages == MAP_FAILED)
		bt_die("the ring cannot be mapped: %m");
	return pages;
}

static size_t mapped_size(const struct brtally_ring *header)
{
	return header->data_offset + header->data_size;
}

void bt_ring_open(struct bt_ring *ring, u64 flags)
{
	struct brtally_ring *header;

	*ring = (struct bt_ring){ .fd = bt_debugfs_open("ring", O_RDWR) };
	header = map(ring, sizeof(*header), PROT_READ, 0);
	if (header->magic != BRTALLY_RING_MAGIC || header->version != BRTALLY_RING_VERSION)
		bt_die("the module's ring has version %u, and this program reads version %u",
		       header->version, BRTALLY_RING_VERSION);
	ring->header = map(ring, mapped_size(header), PROT_READ, 0);
	munmap(header, sizeof(*header));
	ring->reader = map(ring, sizeof(*ring->reader), PROT_READ | PROT_WRITE,
			   BRTALLY_READER_OFFSET);
	ring->reader->flags = flags;
}

void bt_ring_close(struct bt_ring *ring)
{
	munmap((void *)ring->header, mapped_size(ring->header));
	munmap(ring->reader, sizeof(*ring->reader));
	close(ring->fd);
}

void bt_ring_wait(struct bt_ring *ring, int timeout_ms)
{
	struct pollfd file = { .fd = ring->fd, .events = POLLIN };

	if (poll(&file, 1, timeout_ms) < 0 && errno != EINTR)
		bt_die("cannot poll the ring: %m");
	if (file.revents & (POLLERR | POLLHUP))
		bt_die("the ring has gone");
}

static bool is_empty(const struct bt_ring *ring)
{
	return __atomic_load_n(&ring->header->head, __ATOMIC_ACQUIRE) == ring->position;
}

const struct brtally_record *bt_ring_next(struct bt_ring *ring)
{
	const struct brtally_ring *header = ring->header;
	const struct brtally_record *record;

	do {
		__atomic_store_n(&ring->reader->tail, ring->position, __ATOMIC_RELEASE);
		while (is_empty(ring) && __atomic_load_n(&header->backlog, __ATOMIC_ACQUIRE))
			bt_ring_wait(ring, 10);
		if (is_empty(ring))
			return NULL;
		record = (const void *)header + header->data_offset +
			 ring->position % header->data_size;
		ring->position += record->size;
	} while (record->type == BRTALLY_PAD);
	return record;
}
