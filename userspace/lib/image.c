// SPDX-License-Identifier: GPL-2.0
#include <linux/minmax.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "decode/record.h"
#include "image.h"
#include "program.h"

static u64 last_of(const struct bt_segment *segment)
{
	return segment->address + (segment->size - 1);
}

static void free_segment(struct bt_segment *segment)
{
	if (!segment->file)
		free((void *)segment->bytes);
	free(segment->name);
}

void bt_image_add(struct bt_image *image, struct bt_segment segment)
{
	if (segment.file) {
		if (segment.offset >= segment.file->size)
			return;
		segment.bytes = segment.file->bytes + segment.offset;
		segment.size = min_t(size_t, segment.size, segment.file->size - segment.offset);
	}
	segment.name = bt_need(strdup(segment.name));
	if (!segment.size)
		free_segment(&segment);
	else if (last_of(&segment) < segment.address)
		bt_die("%s: goes past the end of the address space", segment.name);
	else
		*bt_append(&image->segments, &image->nr) = segment;
}

void bt_image_load(struct bt_image *image, const char *path, u64 address)
{
	struct bt_segment segment = { .address = address, .name = (char *)path };

	/* Read, not mapped: a process has too few mappings for one per page of code. */
	segment.bytes = bt_file_read(path, SIZE_MAX, &segment.size);
	bt_image_add(image, segment);
}

static int by_address(const void *left, const void *right)
{
	const struct bt_segment *a = left, *b = right;

	return (a->address > b->address) - (a->address < b->address);
}

static void sort_segments(struct bt_image *image)
{
	if (image->nr)
		qsort(image->segments, image->nr, sizeof(*image->segments), by_address);
}

void bt_image_refuse_overlaps(struct bt_image *image)
{
	sort_segments(image);
	for (size_t i = 1; i < image->nr; i++) {
		const struct bt_segment *low = &image->segments[i - 1], *high = low + 1;

		if (high->address <= last_of(low))
			bt_die("%s and %s overlap at %#llx", low->name, high->name, high->address);
	}
}

/* @high begins within @low. */
static bool agree(const struct bt_segment *low, const struct bt_segment *high, size_t size)
{
	size_t skipped = high->address - low->address;

	if (!low->bytes || !high->bytes)
		return !low->bytes && !high->bytes && !strcmp(low->name, high->name);
	return low->bytes + skipped == high->bytes ||
	       !memcmp(low->bytes + skipped, high->bytes, size);
}

static void add_clash(struct bt_image *image, const struct bt_segment *low,
		      const struct bt_segment *high, size_t size)
{
	struct bt_segment *latest = image->nr_clashes ? &image->clashes[image->nr_clashes - 1] :
							NULL;

	if (latest && high->address <= last_of(latest)) {
		latest->size = max_t(size_t, latest->size, high->address - latest->address + size);
		return;
	}
	*bt_append(&image->clashes, &image->nr_clashes) = (struct bt_segment){
		.address = high->address,
		.size = size,
		.name = bt_format("%s and %s", low->name, high->name),
		.lack = "they differ at one address",
	};
}

/* Only segments that are no copies can overlap. */
void bt_image_seal(struct bt_image *image)
{
	struct bt_segment furthest = {};	/* the last one kept, before it was trimmed */
	size_t nr = 0;

	sort_segments(image);
	for (size_t i = 0; i < image->nr; i++) {
		struct bt_segment segment = image->segments[i];
		size_t shared = 0;

		if (nr && segment.address <= last_of(&furthest)) {
			shared = min(last_of(&furthest), last_of(&segment)) - segment.address + 1;
			if (!agree(&furthest, &segment, shared))
				add_clash(image, &furthest, &segment, shared);
		}
		if (shared == segment.size) {
			free_segment(&segment);
			continue;
		}
		furthest = segment;
		segment.address += shared;
		segment.size -= shared;
		segment.offset += shared;
		segment.bytes = segment.bytes ? segment.bytes + shared : NULL;
		image->segments[nr++] = segment;
	}
	image->nr = nr;
}

/* The first of @nr segments that ends at @address or later, or NULL. */
static struct bt_segment *next_from(struct bt_segment *segments, size_t nr, u64 address)
{
	if (!nr || last_of(&segments[nr - 1]) < address)
		return NULL;
	/* Without a branch on the comparison, which no CPU could predict. */
	for (; nr > 1; nr -= nr / 2) {
		struct bt_segment *middle = segments + nr / 2;

		segments = last_of(middle - 1) < address ? middle : segments;
	}
	return segments;
}

struct bt_segment *bt_image_find(const struct bt_image *image, u64 address)
{
	struct bt_segment *segment = next_from(image->segments, image->nr, address);

	return segment && segment->address <= address ? segment : NULL;
}

size_t bt_image_read(const struct bt_image *image, u64 address, u8 *buf, size_t size)
{
	struct bt_segment *clash = next_from(image->clashes, image->nr_clashes, address);
	size_t done = 0;

	if (clash && clash->address <= address) {
		clash->wanted = true;
		return 0;
	}
	if (clash)
		size = min_t(u64, size, clash->address - address);
	while (done < size) {
		struct bt_segment *segment = bt_image_find(image, address + done);
		size_t offset, part;

		if (!segment)
			break;
		segment->wanted |= !done;
		if (!segment->bytes)
			break;
		offset = address + done - segment->address;
		part = min(size - done, segment->size - offset);
		/* Decoders ask for this much, and a copy of a known size needs no call. */
		if (part == BT_RUN_MAX)
			memcpy(buf + done, segment->bytes + offset, BT_RUN_MAX);
		else
			memcpy(buf + done, segment->bytes + offset, part);
		done += part;
	}
	return done;
}

static void report(struct bt_segment *segments, size_t nr)
{
	for (size_t i = 0; i < nr; i++) {
		if (segments[i].wanted && !segments[i].bytes)
			fprintf(stderr, "# missing code at %#llx: %s (%s)\n", segments[i].address,
				bt_tame(segments[i].name, ""), segments[i].lack);
	}
}

void bt_image_report(const struct bt_image *image)
{
	report(image->segments, image->nr);
	report(image->clashes, image->nr_clashes);
}

static struct bt_segment *copy_segments(const struct bt_segment *segments, size_t nr)
{
	size_t size = nr * sizeof(*segments);

	return nr ? memcpy(bt_need(malloc(size)), segments, size) : NULL;
}

void bt_image_borrow(struct bt_image *copy, const struct bt_image *image)
{
	*copy = *image;
	copy->segments = copy_segments(image->segments, image->nr);
	copy->clashes = copy_segments(image->clashes, image->nr_clashes);
}

void bt_image_give_back(struct bt_image *copy)
{
	free(copy->segments);
	free(copy->clashes);
}

void bt_image_add_wants(const struct bt_image *image, const struct bt_image *copy)
{
	for (size_t i = 0; i < image->nr; i++)
		image->segments[i].wanted |= copy->segments[i].wanted;
	for (size_t i = 0; i < image->nr_clashes; i++)
		image->clashes[i].wanted |= copy->clashes[i].wanted;
}

bool bt_image_wants_all(const struct bt_image *image, const struct bt_image *copy)
{
	bool all = true;

	for (size_t i = 0; i < image->nr; i++)
		all &= image->segments[i].wanted || !copy->segments[i].wanted;
	for (size_t i = 0; i < image->nr_clashes; i++)
		all &= image->clashes[i].wanted || !copy->clashes[i].wanted;
	return all;
}

static void free_segments(struct bt_segment *segments, size_t nr)
{
	for (size_t i = 0; i < nr; i++)
		free_segment(&segments[i]);
	free(segments);
}

void bt_image_free(struct bt_image *image)
{
	free_segments(image->segments, image->nr);
	free_segments(image->clashes, image->nr_clashes);
}
