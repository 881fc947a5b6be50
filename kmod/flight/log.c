// SPDX-License-Identifier: GPL-2.0
#include <linux/nmi.h>
#include <linux/printk.h>
#include <linux/sizes.h>
#include <linux/vmalloc.h>
#include <asm/tsc.h>

#include "history/history.h"
#include "log.h"
#include "spares.h"
#include "text/journal.h"

/* How long a CPU waits for its turn. No console is written during one. */
#define MAX_TURN_MS	5000

/* Where an ending is not found, all the trace that is offered gets decoded, with interrupts off. */
#define BASE_BYTES	SZ_32K
#define BYTES_PER_LINE	512

#define NOBODY		(-1)

unsigned int bt_log_lines = 64;

/* The second is for a panic that finds the first in use. */
static struct printer {
	u8 memory[BT_TAIL_MEMORY];
	u8 trace[BT_TAIL_MAX_BYTES + BT_RING_TRAILER];
	char text[KSYM_SYMBOL_LEN];
	struct bt_window window;
	const struct bt_stamp *stamp;
	atomic_t owner;
} ____cacheline_aligned *printers;

#define NR_PRINTERS	2

int bt_log_init(void)
{
	unsigned int i;

	if (printers)
		return 0;
	printers = vmalloc(array_size(NR_PRINTERS, sizeof(*printers)));
	if (!printers)
		return -ENOMEM;
	for (i = 0; i < NR_PRINTERS; i++)
		atomic_set(&printers[i].owner, NOBODY);
	return 0;
}

void bt_log_exit(void)
{
	vfree(printers);
}

size_t bt_log_memory(void)
{
	return printers ? NR_PRINTERS * sizeof(*printers) : 0;
}

/* This is printk_deferred(), which is not exported. A trigger can come under any lock. */
static __printf(1, 2) void store(const char *fmt, ...)
{
	va_list args;

	va_start(args, fmt);
	vprintk_emit(0, LOGLEVEL_SCHED, NULL, fmt, args);
	va_end(args);
}

void bt_log(const char *fmt, ...)
{
	va_list args;

	va_start(args, fmt);
	store(KERN_ERR KBUILD_MODNAME ": %pV\n", &(struct va_format){ fmt, &args });
	va_end(args);
}

static size_t read_code(void *ctx, u64 version, u64 ip, u8 *buf, size_t size)
{
	u64 until;

	return bt_journal_read(version, ip, buf, size, &until);
}

static bool find_name(void *ctx, u64 version, u64 ip, struct bt_name *name)
{
	struct printer *printer = ctx;
	struct bt_ksym symbol;
	u64 until;

	if (!bt_journal_name(version, ip, &symbol, printer->text, &until))
		return false;
	bt_stamp_name(printer->stamp, &symbol, name);
	return true;
}

static bool go_on(void *ctx)
{
	bt_spares_answer(false);
	touch_nmi_watchdog();
	return true;
}

static void print_line(void *ctx, const char *line)
{
	bt_log("%s", line);
}

static bool take(struct printer *printer)
{
	return atomic_cmpxchg(&printer->owner, NOBODY, smp_processor_id()) == NOBODY;
}

/* A CPU that has interrupted its own turn must not wait for it. */
static struct printer *await_turn(bool is_panic)
{
	u64 since_tsc = rdtsc();

	do {
		if (take(&printers[0]))
			return &printers[0];
	} while (atomic_read(&printers[0].owner) != smp_processor_id() &&
		 bt_spares_wait(since_tsc, MAX_TURN_MS));
	return is_panic && take(&printers[1]) ? &printers[1] : NULL;
}

static void print_tail(struct printer *printer, const struct bt_cause *cause,
		       const struct bt_hold *hold)
{
	struct bt_window *window = &printer->window;
	unsigned int lines = READ_ONCE(bt_log_lines);
	size_t size = min_t(size_t, BASE_BYTES + lines * BYTES_PER_LINE, sizeof(printer->trace));

	if (!lines)
		return;
	if (!bt_ring_copy(printer->stamp->cpu, hold, printer->trace, size, window)) {
		bt_log("this CPU is not traced");
		return;
	}
	bt_stamp_window(printer->stamp, window);
	window->config.ctx = printer;
	window->oldest_version = bt_journal_oldest();
	window->read_code = read_code;
	window->name = find_name;
	window->go_on = go_on;
	bt_hold_set_ending(hold, window, cause->ending, cause->end_ip);
	bt_history_tail(window, printer->memory, lines, print_line);
}

bool bt_log_history(const struct bt_stamp *stamp, const struct bt_cause *cause,
		    const struct bt_hold *hold, const struct bt_recording *recording)
{
	struct printer *printer = await_turn(cause->severity == BT_PANIC);
	unsigned int nr;

	if (!printer) {
		bt_log("CPU %u got no turn to log its history: %s", stamp->cpu, stamp->cause);
		return false;
	}
	printer->stamp = stamp;
	if (recording)
		bt_log("history of CPU %u, window %u: %s", stamp->cpu, stamp->number, stamp->cause);
	else
		bt_log("history of CPU %u, not kept: %s", stamp->cpu, stamp->cause);
	print_tail(printer, cause, hold);
	for_each_possible_cpu(nr)
		if (recording && bt_track_is(recording, nr, BT_TRACK_SILENT))
			bt_log("CPU %u did not answer the freeze", nr);
	bt_log("end of history");
	atomic_set_release(&printer->owner, NOBODY);
	return true;
}
