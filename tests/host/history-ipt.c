// SPDX-License-Identifier: GPL-2.0
/*
 * Usage: history-ipt --edges FOLDER
 *        history-ipt --times FOLDER MTC_PERIOD CPUID_15_EAX CPUID_15_EBX NOMINAL_RATIO
 *
 * Reads a trace folder as a window. Prints its edges in order; or how many TIP.PGE and PTW
 * packets libipt gives a time, and the most ticks by which ours differs. If 64-bit PTWRITEs
 * hold what RDTSC gave just before, a third number is the most by which our time for one
 * precedes that, or follows the next one's.
 */
#include <linux/minmax.h>
#include <stdlib.h>
#include <string.h>

#include "history/events.h"
#include "history/scan.h"
#include "ipt/ipt.h"
#include "lib/program.h"

static size_t read_code(void *image, u64 version, u64 ip, u8 *buf, size_t size)
{
	return bt_image_read(image, ip, buf, size);
}

static void show_edges(const struct bt_window *window)
{
	struct bt_events *events = bt_events_open(window, bt_alloc_pages(BT_PT_DEFAULT_MEMORY),
						  BT_PT_DEFAULT_MEMORY);
	struct seq_file output = { .file = stdout };
	const struct bt_event *event;

	while ((event = bt_events_next_edge(events)))
		bt_edge_show(&output, event);
}

/* Finds libipt's next event for one of those packets. */
static bool next_event(struct pt_query_decoder *decoder, int *status, struct pt_event *event)
{
	uint64_t ip;
	int taken;

	while (*status >= 0) {
		if (*status & pts_event_pending) {
			*status = pt_qry_event(decoder, event, sizeof(*event));
			if (*status >= 0 &&
			    (event->type == ptev_enabled || event->type == ptev_ptwrite))
				return true;
			continue;
		}
		*status = pt_qry_cond_branch(decoder, &taken);
		if (*status == -pte_bad_query)
			*status = pt_qry_indirect_branch(decoder, &ip);
	}
	if (*status != -pte_eos)
		bt_die("libipt: %s", pt_errstr(pt_errcode(*status)));
	return false;
}

static void compare_times(const struct bt_window *window, const struct bt_trace *trace)
{
	struct pt_query_decoder *decoder;
	struct bt_pt_time time = {};
	struct bt_pt_packet packet;
	struct bt_stretch stretch;
	long count = 0, worst = 0, off = 0, previous = 0;
	struct pt_config config;
	struct pt_event event;
	struct bt_scan scan;
	uint64_t ip;
	int status;

	bt_ipt_configure(&config, trace);
	config.mtc_freq = window->clock.mtc_period;
	config.cpuid_0x15_eax = window->clock.ctc_ticks;
	config.cpuid_0x15_ebx = window->clock.tsc_ticks;
	config.nom_freq = window->clock.nominal_ratio;
	decoder = bt_need(pt_qry_alloc_decoder(&config));
	status = pt_qry_sync_forward(decoder, &ip);

	bt_scan_start(&scan, window, &stretch);
	while (bt_scan_next(&scan, &packet)) {
		bt_pt_time_update(&time, &window->clock, &packet);
		if (packet.type != BT_PT_TIP_PGE && packet.type != BT_PT_PTW)
			continue;
		if (packet.type == BT_PT_PTW && packet.size > sizeof(u64)) {
			off = max(off, (long)(packet.payload - time.tsc));
			off = max(off, previous - (long)packet.payload);
			previous = time.tsc;
		}
		if (!next_event(decoder, &status, &event))
			break;
		if (event.has_tsc) {
			count++;
			worst = max(worst, labs((long)(event.tsc - time.tsc)));
		}
	}
	pt_qry_free_decoder(decoder);
	printf("%ld %ld %ld\n", count, worst, off);
}

int main(int argc, char **argv)
{
	struct bt_window window = { .read_code = read_code };
	struct bt_trace trace = {};

	if (argc < 3 || argc != (strcmp(argv[1], "--times") ? 3 : 7))
		bt_die("see the usage at the top of " __FILE__);
	bt_trace_open(&trace, argv[2], NULL);
	window.trace = trace.buffers->chunks->bytes;
	window.size = trace.buffers->chunks->size;
	window.config.errata = bt_trace_errata(&trace);
	window.config.ctx = &trace.image;
	if (argc == 3) {
		show_edges(&window);
	} else {
		window.clock.mtc_period = atoi(argv[3]);
		window.clock.ctc_ticks = atoi(argv[4]);
		window.clock.tsc_ticks = atoi(argv[5]);
		window.clock.nominal_ratio = atoi(argv[6]);
		compare_times(&window, &trace);
	}
	bt_flush_output();
	return 0;
}
