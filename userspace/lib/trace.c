// SPDX-License-Identifier: GPL-2.0
#include <linux/kernel.h>
#include <linux/limits.h>
#include <linux/minmax.h>
#include <linux/seq_file.h>
#include <linux/sizes.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "folder.h"
#include "perf.h"
#include "program.h"
#include "progress.h"
#include "snapshot.h"
#include "trace.h"
#include "view/verdict.h"

/* About this much of the trace is in memory at a time, for each thread. */
#define WINDOW		SZ_4M
#define MIN_RELEASE	SZ_64K

static bool holds(const char *folder, const char *name)
{
	char *path = bt_format("%s/%s", folder, name);
	bool found = !access(path, F_OK);

	free(path);
	return found;
}

void bt_trace_open(struct bt_trace *trace, const char *path, const char *symfs)
{
	struct stat status;
	bool is_folder;

	*trace = (struct bt_trace){};
	if (stat(path, &status))
		bt_die("%s: %m", path);
	is_folder = S_ISDIR(status.st_mode);
	if (is_folder && holds(path, "snapshot.ini"))
		bt_snapshot_load(trace, path);
	else if (is_folder && (holds(path, "trace.pt") || !holds(path, "data")))
		bt_folder_load(trace, path);
	else
		bt_perf_load(trace, path, is_folder, symfs);
}

void bt_trace_close(struct bt_trace *trace)
{
	for (size_t i = 0; i < trace->nr_buffers; i++) {
		free(trace->buffers[i].name);
		free(trace->buffers[i].chunks);
		free(trace->buffers[i].sources);
	}
	free(trace->buffers);
	bt_image_free(&trace->image);
	bt_files_free(&trace->files);
	free(trace->kallsyms);
	free(trace->path);
}

struct bt_buffer *bt_trace_add_buffer(struct bt_trace *trace, enum bt_format format,
				      const char *name)
{
	struct bt_buffer *buffer = bt_append(&trace->buffers, &trace->nr_buffers);

	buffer->name = bt_tame(bt_need(strdup(name)), " #");
	buffer->format = format;
	return buffer;
}

void bt_buffer_add(struct bt_buffer *buffer, const u8 *bytes, size_t size, bool after_gap)
{
	const struct bt_chunk chunk = { bytes, size, after_gap };

	*bt_append(&buffer->chunks, &buffer->nr_chunks) = chunk;
}

bool bt_buffer_add_source(struct bt_buffer *buffer, const struct bt_source *source)
{
	for (size_t i = 0; i < buffer->nr_sources; i++)
		if (buffer->sources[i].id == source->id)
			return false;
	*bt_append(&buffer->sources, &buffer->nr_sources) = *source;
	return true;
}

u64 bt_buffer_size(const struct bt_buffer *buffer)
{
	u64 size = 0;

	for (size_t i = 0; i < buffer->nr_chunks; i++)
		size += buffer->chunks[i].size;
	return size;
}

/* Lets go of the window that ends at @offset, if one does. */
static void release_window(const struct bt_chunk *chunk, size_t offset)
{
	size_t size = offset % WINDOW ?: WINDOW;

	if (size == WINDOW || (offset == chunk->size && size >= MIN_RELEASE))
		bt_file_release(chunk->bytes + offset - size, size);
}

void bt_buffer_feed_range(const struct bt_trace *trace, const struct bt_buffer *buffer, u64 from,
			  u64 to, void (*take)(void *ctx, const u8 *bytes, size_t size),
			  void (*end)(void *ctx), void *ctx)
{
	u64 base = 0;

	for (size_t i = 0; i < buffer->nr_chunks && base < to; base += buffer->chunks[i++].size) {
		const struct bt_chunk *chunk = &buffer->chunks[i];
		u64 offset = base < from ? ALIGN(from - base, BT_MAX_PIECE) : 0;

		if (i && chunk->after_gap && base >= from)
			end(ctx);
		while (offset < chunk->size && base + offset < to) {
			size_t size = min_t(size_t, BT_MAX_PIECE, chunk->size - offset);

			take(ctx, chunk->bytes + offset, size);
			bt_progress_add(size);
			offset += size;
			if (!trace->keep_resident)
				release_window(chunk, offset);
		}
	}
}

void bt_buffer_feed(const struct bt_trace *trace, const struct bt_buffer *buffer,
		    void (*take)(void *ctx, const u8 *bytes, size_t size), void (*end)(void *ctx),
		    void *ctx)
{
	bt_buffer_feed_range(trace, buffer, 0, U64_MAX, take, end, ctx);
	end(ctx);
}

u32 bt_trace_errata(const struct bt_trace *trace)
{
	return bt_pt_errata(trace->cpu.family, trace->cpu.model, trace->cpu.stepping);
}

static void set_error(struct bt_outcome *outcome, const char *error, u64 offset, u64 ip)
{
	outcome->error = error;
	outcome->error_offset = offset;
	outcome->error_ip = ip;
	outcome->error_buffer = outcome->buffer;
	outcome->error_source = outcome->source;
}

void bt_outcome_error(struct bt_outcome *outcome, enum bt_loss loss, const char *error,
		      u64 offset, u64 ip)
{
	outcome->loss[loss]++;
	set_error(outcome, error, offset, ip);
}

void bt_outcome_add(struct bt_outcome *outcome, const u64 loss[BT_NR_LOSSES], const char *error,
		    u64 offset, u64 ip)
{
	for (unsigned int i = 0; i < BT_NR_LOSSES; i++)
		outcome->loss[i] += loss[i];
	if (error)
		set_error(outcome, error, offset, ip);
}

static __noreturn void die_unsynced(const struct bt_trace *trace)
{
	for (size_t i = 0; i < trace->nr_buffers; i++) {
		const struct bt_buffer *buffer = &trace->buffers[i];

		for (size_t j = 0; j < buffer->nr_chunks; j++)
			if (buffer->chunks[j].size)
				bt_die("%s: no sync point (%s packet), so nothing can be decoded",
				       trace->path,
				       buffer->format == BT_FORMAT_PT ? "PSB" : "A-sync");
	}
	bt_die("%s: empty", trace->path);
}

static void show_error(struct seq_file *m, const struct bt_outcome *outcome)
{
	seq_printf(m, "# latest error: %s,", outcome->error);
	if (outcome->error_buffer && *outcome->error_buffer->name)
		seq_printf(m, " in %s", outcome->error_buffer->name);
	if (outcome->error_source)
		seq_printf(m, " ID %x", outcome->error_source->id);
	seq_printf(m, " at offset %#llx", outcome->error_offset);
	if (outcome->error_ip)
		seq_printf(m, ", address %#llx", outcome->error_ip);
	seq_putc(m, '\n');
}

void bt_outcome_report(struct bt_outcome *outcome, const struct bt_trace *trace)
{
	struct seq_file comments = { stderr };

	bt_flush_output();
	bt_outcome_add(outcome, trace->loss, NULL, 0, 0);
	if (!outcome->synced && !outcome->loss[BT_LOSS_BAD_TRACE])
		outcome->loss[BT_LOSS_BAD_TRACE]++;
	bt_verdict_show(&comments, outcome->loss);
	if (!outcome->synced)
		die_unsynced(trace);
	if (outcome->error)
		show_error(&comments, outcome);
	if (outcome->loss[BT_LOSS_NO_CODE])
		bt_image_report(&trace->image);
}
