// SPDX-License-Identifier: GPL-2.0
/*
 * ring_reader read READY [GO]	creates READY, waits for GO, and lists the ring up to a pause
 * ring_reader hold READY GO	keeps only a mapping, with ever new wild tails, until GO exists
 * ring_reader protect		succeeds if the header and data cannot be written
 */
#include <err.h>
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "../../uapi/brtally_ring.h"

static struct brtally_ring *ring;
static struct brtally_reader *reader;
static int fd;

static void *map(size_t size, int protection, off_t offset)
{
	void *at = mmap(NULL, size, protection, MAP_SHARED, fd, offset);

	if (at == MAP_FAILED)
		err(1, "mmap");
	return at;
}

/* Returns whether it is the last of a pause. */
static int list(const struct brtally_record *record)
{
	const void *body = record + 1;
	const struct brtally_array *array = body;
	const struct brtally_interval *interval = body;
	const struct brtally_bytes *bytes = body;
	const struct brtally_edge *edge = (const void *)array->entries;
	const struct brtally_symbol *symbol = body;
	const struct brtally_lost *lost = body;
	const struct brtally_gap *gap = body;

	switch (record->type) {
	case BRTALLY_EDGES:
		for (__u32 i = 0; i < array->nr; i++)
			printf("edge %llx %llx %llu %u\n", edge[i].from, edge[i].to, edge[i].count,
			       edge[i].to_symbol);
		break;
	case BRTALLY_SYMBOL:
		printf("symbol %u %s\n", symbol->number, (char *)body + symbol->name_offset);
		break;
	case BRTALLY_INTERVAL:
		printf("interval %llu\n", interval->number);
		return interval->flags & BRTALLY_INTERVAL_PAUSED;
	case BRTALLY_MARKER:
		printf("marker %.*s\n", bytes->size, bytes->bytes);
		break;
	case BRTALLY_GAP:
		printf("gap %llu %s\n", gap->count, gap->reason);
		break;
	case BRTALLY_LOST:
		printf("lost %llu %llu\n", lost->intervals, lost->records);
		break;
	case BRTALLY_CLEAR:
		puts("clear");
	}
	return 0;
}

static void read_up_to_pause(void)
{
	for (int done = 0; !done;) {
		const struct brtally_record *record =
			(void *)ring + ring->data_offset + reader->tail % ring->data_size;

		while (reader->tail == __atomic_load_n(&ring->head, __ATOMIC_ACQUIRE))
			if (poll(&(struct pollfd){ fd, POLLIN }, 1, 60000) != 1)
				errx(1, "the ring stays empty");
		done = list(record);
		__atomic_store_n(&reader->tail, reader->tail + record->size, __ATOMIC_RELEASE);
	}
	printf("header %llu %llu\n", ring->lost_intervals, ring->lost_records);
}

static int is_protected(size_t size)
{
	return mmap(NULL, size, PROT_WRITE, MAP_SHARED, fd, 0) == MAP_FAILED &&
	       mmap(NULL, size + 4096, PROT_READ, MAP_SHARED, fd, 0) == MAP_FAILED &&
	       mmap(NULL, 8192, PROT_WRITE, MAP_SHARED, fd, BRTALLY_READER_OFFSET) == MAP_FAILED &&
	       mprotect(ring, size, PROT_READ | PROT_WRITE) && write(fd, "x", 1) < 0;
}

int main(int argc, char **argv)
{
	int hold = argc == 4 && !strcmp(argv[1], "hold");
	size_t size;

	fd = open("/sys/kernel/debug/brtally/ring", O_RDWR);
	ring = map(sizeof(*ring), PROT_READ, 0);
	size = ring->data_offset + ring->data_size;
	ring = map(size, PROT_READ, 0);
	reader = map(sizeof(*reader), PROT_READ | PROT_WRITE, BRTALLY_READER_OFFSET);
	if (argc < 3)
		return !is_protected(size);

	if (hold) {
		close(fd);
		reader->flags = -1;
	}
	close(creat(argv[2], 0600));
	while (argc > 3 && access(argv[3], F_OK)) {
		if (hold)
			reader->tail = ring->head +
				       (random() % 3 - 1) * (random() % (1L << random() % 40));
		usleep(20000);
	}
	if (!hold)
		read_up_to_pause();
	return 0;
}
