// SPDX-License-Identifier: GPL-2.0
#include <linux/kernel.h>
#include <stdlib.h>
#include <string.h>

#include "flight.h"
#include "lib/program.h"
#include "lib/ring.h"
#include "view/function.h"

/* The most that its field of RTIT_CTL takes. */
#define MAX_MTC_PERIOD	15

static const char bad_range[] = "corrupted: some code is at an impossible address";

static const char *load_code(struct bt_recording *recording, const struct brtally_code *code)
{
	struct bt_piece piece = { .start = code->start, code->versions, code->size };
	const u8 *bytes = code->bytes_offset ? (const u8 *)code + code->bytes_offset : NULL;

	return bt_pieces_add_code(&recording->code, piece, bytes) ? NULL : bad_range;
}

static const char *load_name(struct bt_recording *recording, const struct brtally_name *name)
{
	struct bt_piece piece = { .start = name->start, name->versions, name->size, name->flags };

	return bt_pieces_add_name(&recording->names, piece, (const char *)name + name->name_offset,
				  (const char *)name + name->module_offset) ? NULL : bad_range;
}

bool bt_recording_add_track(struct bt_recording *recording, const struct brtally_window *window)
{
	if (window->cpu >= BT_MAX_CPUS || window->ending > BRTALLY_END_AT_INTERRUPT ||
	    window->mtc_period > MAX_MTC_PERIOD || window->nr_ranges > ARRAY_SIZE(window->ranges) ||
	    (recording->nr_tracks &&
	     window->cpu <= recording->tracks[recording->nr_tracks - 1].about.cpu))
		return false;
	bt_append(&recording->tracks, &recording->nr_tracks)->about = *window;
	return true;
}

static const char *load_packets(struct bt_recording *recording, const struct brtally_bytes *packets)
{
	struct bt_track *track;

	if (!recording->nr_tracks)
		return "corrupted: some trace belongs to no window";
	track = &recording->tracks[recording->nr_tracks - 1];
	if (track->size + packets->size >= track->room) {
		track->room = 2 * (track->size + packets->size) + 1;
		track->trace = bt_need(realloc(track->trace, track->room));
	}
	memcpy(track->trace + track->size, packets->bytes, packets->size);
	track->size += packets->size;
	return NULL;
}

const char *bt_flight_load(struct bt_flight *flight, const struct brtally_record *record)
{
	struct bt_recording *recording;
	const u64 *entry;

	if (record->type == BRTALLY_SNAP_IRQ_ENTRIES) {
		bt_for_each_entry(entry, record) {
			*bt_append(&flight->irq_entries, &flight->nr_irq_entries) = *entry;
		}
		return NULL;
	}
	if (record->type == BRTALLY_SNAP_RECORDING) {
		recording = bt_append(&flight->recordings, &flight->nr_recordings);
		recording->about = *(const struct brtally_recording *)bt_body(record);
		bt_tame(recording->about.cause, "");
		return NULL;
	}
	if (!flight->nr_recordings)
		return "corrupted: a record belongs to no recording";

	recording = &flight->recordings[flight->nr_recordings - 1];
	switch (record->type) {
	case BRTALLY_SNAP_CODE:
		return load_code(recording, bt_body(record));
	case BRTALLY_SNAP_NAME:
		return load_name(recording, bt_body(record));
	case BRTALLY_SNAP_WINDOW:
		return bt_recording_add_track(recording, bt_body(record)) ? NULL :
			"corrupted: a window has an impossible CPU, clock, filter or ending";
	default:
		return load_packets(recording, bt_body(record));
	}
}

static int by_address(const void *left, const void *right)
{
	return bt_compare(*(const u64 *)left, *(const u64 *)right);
}

void bt_flight_seal(struct bt_flight *flight)
{
	if (flight->nr_irq_entries)
		qsort(flight->irq_entries, flight->nr_irq_entries, sizeof(u64), by_address);
	for (size_t i = 0; i < flight->nr_recordings; i++) {
		bt_pieces_seal(&flight->recordings[i].code);
		bt_pieces_seal(&flight->recordings[i].names);
	}
}

void bt_recording_free(struct bt_recording *recording)
{
	for (size_t i = 0; i < recording->nr_tracks; i++)
		free(recording->tracks[i].trace);
	free(recording->tracks);
	bt_pieces_free(&recording->code);
	bt_pieces_free(&recording->names);
}

void bt_flight_free(struct bt_flight *flight)
{
	for (size_t i = 0; i < flight->nr_recordings; i++)
		bt_recording_free(&flight->recordings[i]);
	free(flight->recordings);
	free(flight->irq_entries);
}

static const struct bt_flight *flight_in_use;

static enum bt_role role_of(u64 ip)
{
	const struct bt_flight *flight = flight_in_use;

	return flight->nr_irq_entries && bsearch(&ip, flight->irq_entries, flight->nr_irq_entries,
						 sizeof(ip), by_address) ?
	       BT_ROLE_IRQ_ENTRY : BT_ROLE_NONE;
}

static size_t read_code(void *ctx, u64 version, u64 ip, u8 *buf, size_t size)
{
	const struct bt_recording *recording = ctx;

	return bt_pieces_read(&recording->code, version, ip, buf, size, 0);
}

static bool find_name(void *ctx, u64 version, u64 ip, struct bt_name *name)
{
	const struct bt_recording *recording = ctx;
	const struct bt_piece *piece = bt_pieces_find(&recording->names, version, ip);

	if (!piece || !piece->data)
		return false;
	*name = (struct bt_name){
		piece->start, piece->size, piece->data, bt_piece_module(piece),
		piece->flags & BRTALLY_NAME_REPORT
	};
	return true;
}

void bt_flight_window(const struct bt_flight *flight, const struct bt_recording *recording,
		      const struct bt_track *track, struct bt_window *window)
{
	const struct brtally_window *about = &track->about;

	flight_in_use = flight;
	*window = (struct bt_window){
		.trace = track->trace ?: (const u8 *)"",
		.size = track->size,
		.cpu = about->cpu,
		.config = {
			.role = flight ? role_of : NULL,
			.ctx = (void *)recording,
			.errata = bt_pt_errata(about->family, about->model, about->stepping),
			.no_ret_compression = !(about->setup_flags & BRTALLY_SETUP_RET_COMPRESSION),
			.cr3_filter = about->setup_flags & BRTALLY_SETUP_CR3_FILTER,
			.nr_ranges = about->nr_ranges,
		},
		.switch_ip = about->switch_ip,
		.clock = {
			about->tsc_ticks, about->ctc_ticks, about->mtc_period, about->nominal_ratio
		},
		.tsc_khz = about->tsc_khz,
		.anchor_tsc = recording->about.tsc,
		.anchor_ns = recording->about.time_ns,
		.oldest_version = recording->about.oldest_version,
		.newest_version = about->newest_version,
		.read_code = read_code,
		.name = find_name,
		.ending = about->ending,
		.end_ip = about->end_ip,
	};
	memcpy(window->config.ranges, about->ranges, sizeof(about->ranges));
}
