/* SPDX-License-Identifier: GPL-2.0 */
/*
 * An Intel PT unit for QEMU's TCG, after chapter "Intel Processor Trace" of the SDM, volume 3.
 *
 *   hooks -> flow, event -> packet, timing -> output -> guest memory, PMI (pmu)
 *             |                                 |
 *           count, history                   capture
 *
 * A struct bt_cpu belongs to its CPU's thread, and to commands, which run while all CPUs stand
 * still.  Only its PMU is shared, with a timer, under QEMU's big lock.
 */
#ifndef PTEMU_UNIT_H
#define PTEMU_UNIT_H

#include "qemu/osdep.h"
#include "qemu/bitops.h"
#include "qemu/units.h"
#include "qapi/error.h"
#include "cpu.h"
#include "exec/exec-all.h"
#include "hooks.h"

typedef guint8 u8;
typedef guint32 u32;
typedef guint64 u64;
typedef gint64 s64;

#define CTL_TRACE_EN		BIT_ULL(0)
#define CTL_CYC_EN		BIT_ULL(1)
#define CTL_OS			BIT_ULL(2)
#define CTL_USER		BIT_ULL(3)
#define CTL_PWR_EVT_EN		BIT_ULL(4)
#define CTL_FUP_ON_PTW		BIT_ULL(5)
#define CTL_CR3_FILTER		BIT_ULL(7)
#define CTL_TOPA		BIT_ULL(8)
#define CTL_MTC_EN		BIT_ULL(9)
#define CTL_TSC_EN		BIT_ULL(10)
#define CTL_DIS_RETC		BIT_ULL(11)
#define CTL_PTW_EN		BIT_ULL(12)
#define CTL_BRANCH_EN		BIT_ULL(13)
#define CTL_MTC_FREQ		MAKE_64BIT_MASK(14, 4)
#define CTL_CYC_THRESH		MAKE_64BIT_MASK(19, 4)
#define CTL_PSB_FREQ		MAKE_64BIT_MASK(24, 4)
#define CTL_ADDR_CFG(n)		MAKE_64BIT_MASK(32 + 4 * (n), 4)

#define STATUS_FILTER_EN	BIT_ULL(0)
#define STATUS_CONTEXT_EN	BIT_ULL(1)
#define STATUS_TRIGGER_EN	BIT_ULL(2)
#define STATUS_ERROR		BIT_ULL(4)
#define STATUS_STOPPED		BIT_ULL(5)
#define STATUS_BYTE_COUNT	MAKE_64BIT_MASK(32, 17)

#define ADDR_CFG_FILTER		1
#define ADDR_CFG_STOP		2

#define BT_RANGES		4
#define BT_HISTORY		BIT(22)
/* High, to keep MTCs few.  A TMA's 9 bits must hold the remainder. */
#define BT_TSC_PER_CRYSTAL	500
#define BT_RET_STACK		64
#define BT_MAX_DEFERRED		8
#define BT_MAX_TOPA_CACHE	64
#define BT_COUNTERS		7

static inline u64 bt_field(u64 value, u64 mask)
{
	return (value & mask) >> ctz64(mask);
}

/* A CPU model.  It is fixed for the life of the machine. */
struct bt_profile {
	const char *name;
	u8 model, stepping;	/* of family 6; model 0 leaves QEMU's CPU as it is */
	bool pt;
	bool topa, multi_entry, single_range;
	u8 ranges;
	/* Sets of encodings, empty if the feature is absent.  The first two come together. */
	u32 psb_periods, cyc_thresholds, mtc_periods;
	bool ptwrite, power_events;
	bool needs_branch_en;	/* erratum BDM106 */
	bool eibrs;		/* so Linux uses neither retpolines nor PTI */
};

/* docs/emulator.md describes each switch.  Most are odds: one time in N, and never if 0. */
struct bt_switches {
	u64 seed, flip_tnt, flip_from, flip_size, keep_mb, history_until, untraced, instructions;
	u64 pmi_skid, pmi_in_handler, pmi_loss;
	u64 topa_cache, single_entry, stop_mid_packet, error, vmxon;
	u64 defer_tip, long_tnt, partial_tnt, pad, pge_first, psb_period, ret_pop, mwait;
	u64 ovf, bdm70, skd010, skl014, apl11, kvm_guest;
};

enum bt_stat {
	BT_STAT_PMIS,
	BT_STAT_PMIS_MASKED,
	BT_STAT_PMIS_LOST,
	BT_STAT_COUNTER_PMIS,
	BT_STAT_BYTES,
	BT_STAT_BYTES_DROPPED,
	BT_STAT_GPS,
	BT_STAT_ERRORS,
	BT_STAT_STOPS,
	BT_STAT_TRACE_STOPS,
	BT_STAT_OVERFLOWS,
	BT_STAT_GUEST_ENTRIES,
	BT_STAT_ENABLES,
	/* These count events in a gap, and are added up only when an enable closes the gap. */
	BT_STAT_GAP_NMIS,
	BT_STAT_GAP_INTERRUPTS,
	BT_STAT_GAP_EXCEPTIONS,
	BT_STAT_GAP_USER_ENTRIES,
	BT_STATS
};

/* The MSRs as software reads them.  Tracing updates the output pointers only when it ends. */
struct bt_rtit {
	u64 ctl, status, output_base, output_mask, cr3_match;
	u64 addr[BT_RANGES][2];
};

struct bt_flow {
	u64 block_ip;		/* the block that is running, or that left the note */
	u32 block_size;
	bool block_in_kernel;
	u64 event_ip, event_sp;	/* where the interrupt being delivered struck */

	/*
	 * What software asked for.  These ignore every loss of trace, so that the count goes on
	 * through an overflow, a full buffer, an error or a VMXON.
	 */
	bool tracing, context_en, filter_en, packet_en;
	bool trace_stop;	/* execution entered a TraceStop range */

	u64 ret_stack[BT_RET_STACK];
	u32 ret_top, ret_depth;

	bool in_gap_nmi;	/* inside an NMI that struck in a gap, until it returns to: */
	u64 nmi_ip, nmi_sp;
	bool in_irq;		/* inside a hardware interrupt or NMI, until it returns to: */
	u64 irq_ip, irq_sp;
	u32 quiet_branches;	/* that gave no packet */
};

struct bt_packet {
	u64 tnt;		/* results not yet sent, the newest in bit 0 */
	u32 tnt_count;
	bool tnt_long;
	u64 deferred[BT_MAX_DEFERRED];	/* TIPs that wait for those results */
	u32 deferred_count;
	u64 last_ip;
	bool last_ip_known;	/* to the decoder; if not, the next IP is sent whole */
	int mode;		/* the last MODE.Exec payload, or -1 */
	u32 since_psb;		/* PacketByteCnt */
	u32 overflow;		/* branches until an overflow ends; meanwhile packets are lost */
};

struct bt_timing {
	u64 now;		/* the TSC when it was last read */
	bool fresh;		/* that was for the present branch or event */
	u64 origin;		/* the TSC at cycle 0, had the clocks never stopped */
	u64 cycles_sent;
};

struct bt_output {
	bool open;		/* TriggerEn */
	u8 fifo[256];		/* bytes that have not reached memory */
	u32 fifo_len;
	u64 table;		/* the current ToPA entry */
	u32 index;
	u64 entry;
	u64 base, size, offset;	/* its region */
	u64 cache[BT_MAX_TOPA_CACHE + 1];	/* entries read ahead, in order */
	u32 cached;
	u64 cache_next;		/* the address of the entry after those */
	u64 skid;		/* bytes until a PMI that is due, or 0 */
};

struct bt_pmu {
	u64 counter[BT_COUNTERS], select[BT_COUNTERS];
	u64 fixed_ctrl, global_ctrl, global_status;
	s64 counted_ns;		/* the counters are up to date as of this time */
	QEMUTimer *timer;
	bool trace_pmi_held;	/* until perf's handler is running */
};

struct bt_edge {
	u64 from, to, count;
	u64 gap, before_gap;	/* the last gap that ran the edge, and the count until then */
};

struct bt_step {
	u64 from, to;
};

struct bt_edges {
	struct bt_edge *slots;	/* open addressing; a count of 0 marks a free slot */
	u32 bits, used;
	struct bt_step queue[64];	/* not yet counted, while their slots are fetched */
	u32 queued;
};

enum bt_table {
	BT_TABLE_TASK,
	BT_TABLE_IRQ,
	BT_TABLE_UNTRACED,
	BT_TABLES
};

#define BT_TABLES_TRACED	(BIT(BT_TABLE_TASK) | BIT(BT_TABLE_IRQ))

struct bt_instructions {
	u64 kernel, user;
	u64 traced, nmi;	/* parts of those */
	u64 irqs_off, longest_irqs_off;	/* in a row */
};

/* A gap runs from a disable to the next enable.  One that is still open does not count. */
struct bt_count {
	struct bt_edges tables[BT_TABLES];
	u64 stats[BT_STATS], gap_stats[BT_STATS];
	struct bt_instructions instructions;
};

struct bt_history {
	struct bt_step *ring;	/* of BT_HISTORY */
	u64 total;
	bool ended;
};

struct bt_capture {
	GString *trace;
	bool too_long;
	GTree *pages;		/* address -> the bytes that were there when it first ran */
	u64 recent[1024];	/* the last byte's address for some of those pages */
	struct bt_rtit config;	/* at the last enable */
};

struct bt_recheck {
	u8 code[TARGET_PAGE_SIZE];	/* as it was before the current translation */
	GArray *fresh;			/* blocks translated since this CPU's last IRET */
	u64 checked;			/* its position in the shared log */
};

struct bt_cpu {
	CPUX86State *env;
	GRand *random;
	u32 pauses;
	struct bt_rtit rtit;
	struct bt_flow flow;
	struct bt_packet packet;
	struct bt_timing timing;
	struct bt_output output;
	struct bt_pmu pmu;
	struct bt_count count;
	struct bt_history history;
	struct bt_capture capture;
	struct bt_recheck recheck;
};

enum bt_msr_result {
	BT_MSR_NOT_OURS,
	BT_MSR_DONE,
	BT_MSR_GP,
};

/* hooks.c */
extern GPtrArray *bt_cpus;

static inline struct bt_cpu *bt_cpu(unsigned int index)
{
	return g_ptr_array_index(bt_cpus, index);
}

/* profile.c */
extern const struct bt_profile *bt_profile;
/* The TSC's rate in units of the 100 MHz bus clock. */
extern u32 bt_tsc_bus_ratio;
bool bt_profile_select(const char *name, Error **errp);
bool bt_profile_multi_entry(void);
void bt_profile_cpuid(u32 leaf, u32 subleaf, u32 *eax, u32 *ebx, u32 *ecx, u32 *edx);
enum bt_msr_result bt_profile_rdmsr(u32 msr, u64 *value);

/* switches.c */
extern struct bt_switches bt_switches;
/* Applies all of the KEY=VALUE words in @text, or none. */
bool bt_switches_set(const char *text, Error **errp);
void bt_switches_print(GString *out);

/* Returns a number from 0 to @limit - 1. */
static inline u32 bt_random(struct bt_cpu *cpu, u32 limit)
{
	return g_rand_int_range(cpu->random, 0, limit);
}

static inline bool bt_one_in(struct bt_cpu *cpu, u64 odds)
{
	return unlikely(odds) && !bt_random(cpu, odds);
}

/* rtit.c */
enum bt_msr_result bt_rtit_read(struct bt_cpu *cpu, u32 msr, u64 *value);
enum bt_msr_result bt_rtit_write(struct bt_cpu *cpu, u32 msr, u64 value);
/* Clears TraceEn without software's knowledge. */
void bt_rtit_vmxon(struct bt_cpu *cpu);

/* flow.c: turns what the CPU did into packets and counts */
void bt_flow_enable(struct bt_cpu *cpu);
void bt_flow_disable(struct bt_cpu *cpu);
/* Settles the note, if any: the CPU now stands at that instruction's target. */
void bt_flow_settle(struct bt_cpu *cpu);
/* The CPU went from flow.event_ip to the handler of @vector. */
void bt_flow_interrupt(struct bt_cpu *cpu, int vector, bool external);
/* The CPU has completed an IRET, SYSRET or SYSEXIT. */
void bt_flow_return(struct bt_cpu *cpu);
/* Decides whether the blocks to come are watched.  No block may be under way. */
void bt_flow_watch(struct bt_cpu *cpu);
/* Ends the flow of packets at the current instruction. */
void bt_flow_suspend(struct bt_cpu *cpu);
/* Starts it again before the next instruction. */
void bt_flow_resume(struct bt_cpu *cpu);

/* event.c */
/* The CPU goes on after a HLT. */
void bt_event_wake(struct bt_cpu *cpu);

/* inject.c: overflows and foreign guests */
/* Called after each branch while tracing. */
void bt_inject(struct bt_cpu *cpu);
/* Ends an overflow, if one is under way, with no FUP. */
void bt_inject_end_overflow(struct bt_cpu *cpu);

/* packet.c: the encoder.  Every packet but a TNT or a deferred TIP first forces those out. */
enum bt_ip_packet {
	BT_TIP_PGD = 0x01,
	BT_TIP = 0x0d,
	BT_TIP_PGE = 0x11,
	BT_FUP = 0x1d,
};

/* What a PSB+ reports. */
struct bt_psb {
	u64 ip, cr3;
	bool has_ip, non_root;
};

/* Forgets unsent results, and assumes that the decoder knows neither the last IP nor the mode. */
void bt_packet_reset(struct bt_cpu *cpu);
/* These three send just what they are given. */
void bt_packet_bytes(struct bt_cpu *cpu, const u8 *bytes, u32 len);
void bt_packet_plain(struct bt_cpu *cpu, u8 header, u64 payload, u32 payload_len);
void bt_packet_extended(struct bt_cpu *cpu, u8 opcode, u64 payload, u32 payload_len);
void bt_packet_flush(struct bt_cpu *cpu);
/* Sends what must precede a packet: the TNT bits and TIPs that wait, and any MTC. */
void bt_packet_prepare(struct bt_cpu *cpu);
/* The same for a packet that is CYC-eligible. */
void bt_packet_prepare_timed(struct bt_cpu *cpu);
void bt_packet_tnt(struct bt_cpu *cpu, u64 from, bool taken);
void bt_packet_ip(struct bt_cpu *cpu, enum bt_ip_packet type, u64 ip);
void bt_packet_deferrable_tip(struct bt_cpu *cpu, u64 ip);
void bt_packet_pgd_without_ip(struct bt_cpu *cpu);
/* Sends MODE.Exec unless the decoder knows the CPU's present mode. */
void bt_packet_mode(struct bt_cpu *cpu);
void bt_packet_pip(struct bt_cpu *cpu, u64 cr3, bool non_root);
void bt_packet_ovf(struct bt_cpu *cpu);
void bt_packet_trace_stop(struct bt_cpu *cpu);
bool bt_packet_psb_due(const struct bt_cpu *cpu);
/* Also empties the return stack. */
void bt_packet_psb(struct bt_cpu *cpu, const struct bt_psb *psb);

/* timing.c.  No TNT bit may be waiting when these send. */
void bt_timing_start(struct bt_cpu *cpu);
/* Reads the clock unless it is fresh, and sends the MTC that is due. */
void bt_timing_advance(struct bt_cpu *cpu);
void bt_timing_cyc(struct bt_cpu *cpu);
/* Sends TSC, TMA and CBR. */
void bt_timing_status(struct bt_cpu *cpu);
/* The clocks have stood still since they were last read. */
void bt_timing_wake(struct bt_cpu *cpu);

/* output.c: ToPA and single-range output */
/* Loads the output MSRs.  Output stays shut if Error or Stopped is set. */
void bt_output_start(struct bt_cpu *cpu);
void bt_output_packet(struct bt_cpu *cpu, const u8 *bytes, u32 len);
/* Flushes, and updates the output MSRs. */
void bt_output_finish(struct bt_cpu *cpu);

/* pmu.c */
void bt_pmu_init(struct bt_cpu *cpu);
void bt_pmu_reset(struct bt_cpu *cpu);
void bt_pmu_cpuid(u32 *eax, u32 *ebx, u32 *ecx, u32 *edx);
enum bt_msr_result bt_pmu_read(struct bt_cpu *cpu, u32 msr, u64 *value);
enum bt_msr_result bt_pmu_write(struct bt_cpu *cpu, u32 msr, u64 value);
enum bt_msr_result bt_pmu_rdpmc(struct bt_cpu *cpu, u32 selector, u64 *value);
void bt_pmu_trace_pmi(struct bt_cpu *cpu);

/* count.c: the truth */
void bt_count_clear(struct bt_cpu *cpu);
void bt_count_traced(struct bt_cpu *cpu, u64 from, u64 to);
void bt_count_untraced(struct bt_cpu *cpu, u64 from, u64 to);
/* Closes the gap. */
void bt_count_enable(struct bt_cpu *cpu);
/* Prints the sum over a set of tables, and over @count CPUs from number @first on. */
void bt_count_print_edges(GString *out, unsigned int first, unsigned int count, u32 tables);
void bt_count_print_stats(GString *out);

/* instructions.c */
/* A block of @count instructions begins. */
void bt_instructions_add(struct bt_cpu *cpu, u32 count);
void bt_instructions_print(GString *out);

/* history.c */
void bt_history_clear(struct bt_cpu *cpu);
void bt_history_add(struct bt_cpu *cpu, u64 from, u64 to);
/* Software set or cleared TraceEn. */
void bt_history_enable(struct bt_cpu *cpu);
void bt_history_disable(struct bt_cpu *cpu);
void bt_history_print(GString *out, const struct bt_cpu *cpu, u64 lines);

/* capture.c: a copy of the trace and of the code that ran */
void bt_capture_clear(struct bt_cpu *cpu);
void bt_capture_trace(struct bt_cpu *cpu, const u8 *bytes, u32 len);
void bt_capture_page(struct bt_cpu *cpu, u64 address);
/* Appends the bytes of CPU 0's trace. */
bool bt_capture_print_trace(GString *out, Error **errp);
/* Appends each file of the trace folders: a line "SIZE PATH", then its bytes. */
bool bt_capture_save(GString *out, Error **errp);

/* recheck.c */
void bt_recheck_init(struct bt_cpu *cpu);
void bt_recheck_serialize(struct bt_cpu *cpu);

/* command.c */
bool bt_command(const char *line, GString *out, Error **errp);

/* hostcall.c: serves the call in the CPU's registers before that CPU runs on. */
void bt_hostcall(struct bt_cpu *cpu);

#endif
