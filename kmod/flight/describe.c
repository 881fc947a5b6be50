// SPDX-License-Identifier: GPL-2.0
#include <linux/sched.h>
#include <linux/string.h>
#include <asm/processor.h>

#include "describe.h"
#include "snapshot/write.h"
#include "text/journal.h"

void bt_describe_recording(struct brtally_recording *to, const struct bt_recording *recording)
{
	const struct bt_stamp *stamp = &recording->stamp;

	*to = (struct brtally_recording){
		.time_ns = stamp->time_ns,
		.tsc = stamp->tsc,
		.oldest_version = recording->oldest_version,
		.number = stamp->number,
		.cpu = stamp->cpu,
		.flags = stamp->unwatched ? BRTALLY_RECORDING_UNWATCHED : 0,
	};
	static_assert(sizeof(to->cause) >= sizeof(stamp->cause));
	strscpy_pad(to->cause, stamp->cause, sizeof(to->cause));
}

bool bt_describe_track(struct brtally_window *to, const struct bt_recording *recording,
		       unsigned int nr)
{
	if (!bt_track_is(recording, nr, BT_TRACK_DONE)) {
		*to = (struct brtally_window){ .cpu = nr, .flags = BRTALLY_WINDOW_SILENT };
		return bt_track_is(recording, nr, BT_TRACK_SILENT);
	}
	bt_describe_window(to, &recording->tracks[nr].window);
	to->family = boot_cpu_data.x86;
	to->model = boot_cpu_data.x86_model;
	to->stepping = boot_cpu_data.x86_stepping;
	return true;
}

static void write_name(struct seq_file *m, const struct bt_stamp *stamp,
		       const struct bt_ksym *symbol, struct brtally_versions versions)
{
	struct brtally_name about = {
		.start = symbol->start, .versions = versions, .size = symbol->size,
	};
	struct bt_name name;

	bt_stamp_name(stamp, symbol, &name);
	about.flags = name.is_report ? BRTALLY_NAME_REPORT : 0;
	bt_write_name(m, BRTALLY_SNAP_NAME, about, symbol->name, symbol->module);
}

/* The name that was written last, with the versions that it holds for. */
struct written {
	u64 start, end;
	struct brtally_versions versions;
};

/*
 * The image has the names that counts need. The history needs a few more, as where an
 * interrupt struck or what follows padding; all lie in code that was read, or just after it.
 */
static void write_names_around(struct seq_file *m, const struct bt_stamp *stamp,
			       const struct bt_piece *code, struct written *last)
{
	u64 ip = code->symbol.start, end = ip + code->symbol.size;
	char text[KSYM_SYMBOL_LEN];
	struct bt_ksym symbol;

	while (ip <= end) {
		struct brtally_versions versions = { .first = code->since };

		if (ip >= last->start && ip < last->end && code->since >= last->versions.first &&
		    code->since <= last->versions.last) {
			ip = last->end;
		} else if (bt_journal_name(code->since, ip, &symbol, text, &versions.last)) {
			write_name(m, stamp, &symbol, versions);
			ip = symbol.start + symbol.size;
			*last = (struct written){ symbol.start, ip, versions };
		} else {
			ip++;
		}
	}
}

static const struct bt_piece *first_piece(const struct rb_root_cached *tree)
{
	return rb_entry_safe(rb_first_cached(tree), struct bt_piece, node);
}

static const struct bt_piece *next_piece(const struct bt_piece *piece)
{
	return rb_entry_safe(rb_next(&piece->node), struct bt_piece, node);
}

void bt_write_image(struct seq_file *m, struct bt_recording *recording)
{
	struct bt_image *image = &recording->image;
	const struct bt_piece *piece;
	struct written last = {};

	mutex_lock(&image->mutex);
	for (piece = first_piece(&image->code); piece; piece = next_piece(piece))
		bt_write_code(m, piece->symbol.start, piece->symbol.size,
			      (struct brtally_versions){ piece->since, piece->until }, piece->data);
	for (piece = first_piece(&image->symbols); piece; piece = next_piece(piece))
		if (piece->number && !seq_has_overflowed(m))
			write_name(m, &recording->stamp, &piece->symbol,
				   (struct brtally_versions){ piece->since, piece->until });
	for (piece = first_piece(&image->code); piece; piece = next_piece(piece)) {
		if (piece->since >= bt_journal_oldest() && !seq_has_overflowed(m))
			write_names_around(m, &recording->stamp, piece, &last);
		cond_resched();
	}
	mutex_unlock(&image->mutex);
}
