// SPDX-License-Identifier: GPL-2.0
#include <linux/sizes.h>
#include <linux/unaligned.h>
#include <stdlib.h>
#include <zstd.h>

#include "check.h"
#include "lib/file.h"
#include "lib/program.h"
#include "snapshot/write.h"
#include "stream.h"

#define MAX_RECORD_SIZE	(16 * SZ_1M)
#define RELEASE_STEP	(16 * SZ_1M)

/* The numbers in records are used as they are. */
static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__);

struct bt_stream {
	char *path;
	ZSTD_DCtx *zstd;
	ZSTD_inBuffer input;
	size_t released;
	u64 left;		/* of the size that the manifest gives */
	bool ended;
	struct brtally_record *record;
	size_t room;
};

static const u8 *map_part(const char *path, const struct bt_part *part)
{
	size_t size;
	const u8 *bytes = bt_file_map(path, &size);

	if (size != part->file_size)
		bt_die("%s: %s: it has %zu bytes, and should have %llu", path,
		       size < part->file_size ? "truncated" : "corrupted", size, part->file_size);
	if (size < sizeof(u32) || get_unaligned_le32(bytes + size - sizeof(u32)) != part->checksum)
		bt_die("%s: corrupted, or from another capture: the manifest has another checksum",
		       path);
	return bytes;
}

void bt_part_check(const char *folder, const struct bt_part *part)
{
	char *path = bt_part_path(folder, part->name);

	bt_file_unmap(map_part(path, part), part->file_size);
	free(path);
}

struct bt_stream *bt_stream_open(const char *folder, const struct bt_part *part)
{
	struct bt_stream *stream = bt_need(calloc(1, sizeof(*stream)));

	stream->path = bt_part_path(folder, part->name);
	stream->zstd = bt_need(ZSTD_createDCtx());
	stream->input = (ZSTD_inBuffer){ map_part(stream->path, part), part->file_size, 0 };
	stream->left = part->size;
	return stream;
}

void bt_stream_close(struct bt_stream *stream)
{
	bt_file_unmap(stream->input.src, stream->input.size);
	ZSTD_freeDCtx(stream->zstd);
	free(stream->record);
	free(stream->path);
	free(stream);
}

size_t bt_stream_read(struct bt_stream *stream, void *buf, size_t size)
{
	ZSTD_inBuffer *input = &stream->input;
	ZSTD_outBuffer output = { buf, size, 0 };

	while (output.pos < size && !stream->ended) {
		size_t result = ZSTD_decompressStream(stream->zstd, &output, input);

		if (ZSTD_isError(result))
			bt_die("%s: corrupted: %s", stream->path, ZSTD_getErrorName(result));
		stream->ended = !result;
		if (result && output.pos < size && input->pos == input->size)
			bt_die("%s: corrupted: its data ends early", stream->path);
	}
	if (output.pos > stream->left ||
	    (stream->ended && (output.pos < stream->left || input->pos < input->size)))
		bt_die("%s: corrupted: the manifest has another size for its data", stream->path);
	stream->left -= output.pos;
	if (input->pos - stream->released >= RELEASE_STEP) {
		bt_file_release(input->src + stream->released, input->pos - stream->released);
		stream->released = input->pos;
	}
	return output.pos;
}

void bt_stream_skip_rest(struct bt_stream *stream)
{
	u8 rest[BUFSIZ];

	while (bt_stream_read(stream, rest, sizeof(rest)))
		;
}

void bt_stream_refuse(struct bt_stream *stream, const char *problem)
{
	bt_stream_skip_rest(stream);
	bt_die("%s: %s", stream->path, problem);
}

const struct brtally_record *bt_stream_next(struct bt_stream *stream)
{
	struct brtally_record head;
	size_t got = bt_stream_read(stream, &head, sizeof(head));

	if (!got)
		return NULL;
	if (got < sizeof(head) || head.size < sizeof(head) || head.size > MAX_RECORD_SIZE ||
	    head.size % BT_RECORD_ALIGN)
		bt_stream_refuse(stream, "corrupted: a record has an impossible size");
	if (head.size > stream->room) {
		stream->room = head.size;
		stream->record = bt_need(realloc(stream->record, head.size));
	}
	*stream->record = head;
	got += bt_stream_read(stream, stream->record + 1, head.size - sizeof(head));
	if (got < head.size)
		bt_stream_refuse(stream, "truncated: it ends inside a record");
	if (!bt_record_is_sound(stream->record))
		bt_stream_refuse(stream, "corrupted: a record does not hold what it says");
	return stream->record;
}
