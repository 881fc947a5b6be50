// SPDX-License-Identifier: GPL-2.0
/* Which packets each branch and interrupt gives, and which branches count as edges. */
#include "unit.h"
#include "exec/helper-proto.h"

/* MTCs go on while no branch is traced.  Reading the clock at each would be slow. */
#define QUIET_BRANCHES_PER_READ	16

struct branch {
	enum bt_note kind;
	u64 from, next, to;
};

static bool in_kernel(const struct bt_cpu *cpu)
{
	return !(cpu->env->hflags & HF_CPL_MASK);
}

static bool in_gap(const struct bt_cpu *cpu)
{
	return !cpu->flow.tracing && cpu->count.stats[BT_STAT_ENABLES];
}

static bool in_context(const struct bt_cpu *cpu)
{
	const struct bt_rtit *rtit = &cpu->rtit;

	if (!(rtit->ctl & (in_kernel(cpu) ? CTL_OS : CTL_USER)))
		return false;
	return !(rtit->ctl & CTL_CR3_FILTER) ||
	       !((rtit->cr3_match ^ cpu->env->cr[3]) & TARGET_PAGE_MASK);
}

/* Returns whether the IP is in a range that is configured as @cfg, or @otherwise if none is. */
static bool in_range(const struct bt_cpu *cpu, u64 cfg, bool otherwise)
{
	const struct bt_rtit *rtit = &cpu->rtit;
	u64 ip = cpu->env->eip;

	for (int n = 0; n < BT_RANGES; n++) {
		if (bt_field(rtit->ctl, CTL_ADDR_CFG(n)) != cfg)
			continue;
		if (rtit->addr[n][0] <= ip && ip <= rtit->addr[n][1])
			return true;
		otherwise = false;
	}
	return otherwise;
}

static void compare_stop_ranges(struct bt_cpu *cpu)
{
	cpu->flow.trace_stop |= cpu->flow.context_en && in_range(cpu, ADDR_CFG_STOP, false);
}

/* As the SDM allows, ranges are compared only at a taken branch or an event. */
static void compare_ranges(struct bt_cpu *cpu)
{
	cpu->flow.filter_en = in_range(cpu, ADDR_CFG_FILTER, true);
	compare_stop_ranges(cpu);
}

static bool wants_packets(const struct bt_cpu *cpu)
{
	const struct bt_flow *flow = &cpu->flow;

	return flow->context_en && flow->filter_en && !flow->trace_stop &&
	       cpu->rtit.ctl & CTL_BRANCH_EN;
}

static void send_psb(struct bt_cpu *cpu, bool has_ip)
{
	struct bt_psb psb = { .ip = cpu->env->eip, .cr3 = cpu->env->cr[3], .has_ip = has_ip };

	bt_packet_psb(cpu, &psb);
}

static void enter(struct bt_cpu *cpu)
{
	if (bt_packet_psb_due(cpu))
		send_psb(cpu, bt_one_in(cpu, bt_switches.bdm70));
	bt_packet_mode(cpu);
	bt_packet_ip(cpu, BT_TIP_PGE, cpu->env->eip);
	cpu->flow.packet_en = true;
}

static void leave(struct bt_cpu *cpu, bool with_ip)
{
	if (cpu->packet.overflow && !with_ip && bt_one_in(cpu, bt_switches.apl11))
		bt_inject_end_overflow(cpu);
	if (with_ip)
		bt_packet_ip(cpu, BT_TIP_PGD, cpu->env->eip);
	else
		bt_packet_pgd_without_ip(cpu);
	cpu->flow.packet_en = false;
	cpu->flow.ret_depth = 0;
}

static void push_return(struct bt_flow *flow, u64 ip)
{
	flow->ret_stack[++flow->ret_top % BT_RET_STACK] = ip;
	flow->ret_depth = MIN(flow->ret_depth + 1, BT_RET_STACK);
}

/* Returns whether a RET to @ip is compressed. */
static bool pop_return(struct bt_cpu *cpu, u64 ip)
{
	struct bt_flow *flow = &cpu->flow;

	if (!flow->ret_depth || cpu->rtit.ctl & CTL_DIS_RETC)
		return false;
	flow->ret_depth--;
	if (flow->ret_stack[flow->ret_top-- % BT_RET_STACK] == ip)
		return true;
	if (!bt_switches.ret_pop)
		flow->ret_depth = 0;
	return false;
}

static void branch_within(struct bt_cpu *cpu, const struct branch *b)
{
	switch (b->kind) {
	case BT_NOTE_COND:
		bt_packet_tnt(cpu, b->from, b->to != b->next);
		break;
	case BT_NOTE_JUMP:
		break;
	case BT_NOTE_CALL:
		if (b->to != b->next)
			push_return(&cpu->flow, b->next);
		break;
	case BT_NOTE_INDIRECT_CALL:
		push_return(&cpu->flow, b->next);
		bt_packet_deferrable_tip(cpu, b->to);
		break;
	case BT_NOTE_INDIRECT_JUMP:
		bt_packet_deferrable_tip(cpu, b->to);
		break;
	case BT_NOTE_RET:
		if (pop_return(cpu, b->to))
			bt_packet_tnt(cpu, b->from, true);
		else
			bt_packet_ip(cpu, BT_TIP, b->to);
		break;
	case BT_NOTE_FAR:
		bt_packet_mode(cpu);
		bt_packet_ip(cpu, BT_TIP, b->to);
		break;
	default:
		return;
	}
	bt_count_traced(cpu, b->from, b->to);
}

/* A branch out of the traced code is an edge only if the trace or the code gives its target. */
static void branch_out(struct bt_cpu *cpu, const struct branch *b)
{
	bool direct = b->kind == BT_NOTE_JUMP || b->kind == BT_NOTE_CALL;
	bool known = cpu->flow.context_en && b->kind != BT_NOTE_COND &&
		     b->kind != BT_NOTE_MOV_CR3 &&
		     !(b->kind == BT_NOTE_RET && pop_return(cpu, b->to));

	leave(cpu, known && !(direct && bt_one_in(cpu, bt_switches.skl014)));
	if (known)
		bt_count_traced(cpu, b->from, b->to);
}

/* What may follow the packets of any branch or event. */
static void finish_step(struct bt_cpu *cpu)
{
	if (unlikely(cpu->flow.trace_stop && cpu->output.open)) {
		cpu->count.stats[BT_STAT_TRACE_STOPS]++;
		bt_inject_end_overflow(cpu);
		bt_packet_trace_stop(cpu);
		bt_output_finish(cpu);
		cpu->rtit.status |= STATUS_STOPPED;
	}
	if (unlikely(cpu->packet.overflow | bt_switches.ovf | bt_switches.kvm_guest))
		bt_inject(cpu);
	/* Erratum BDM70 needs a PSB+ just before a TIP.PGE, so there it waits for one. */
	if (bt_packet_psb_due(cpu) && (cpu->flow.packet_en || !bt_switches.bdm70))
		send_psb(cpu, cpu->flow.packet_en);
}

static void trace_start(struct bt_cpu *cpu)
{
	bool psb = !cpu->packet.since_psb, pge_first = psb && bt_one_in(cpu, bt_switches.pge_first);

	cpu->flow.context_en = in_context(cpu);
	compare_ranges(cpu);
	bt_timing_start(cpu);
	if (!psb)
		bt_timing_status(cpu);
	else if (!pge_first)
		send_psb(cpu, wants_packets(cpu) && bt_one_in(cpu, bt_switches.bdm70));
	if (wants_packets(cpu))
		enter(cpu);
	if (pge_first)
		send_psb(cpu, cpu->flow.packet_en);
}

static void trace_branch(struct bt_cpu *cpu, const struct branch *b)
{
	struct bt_flow *flow = &cpu->flow;

	if (b->kind == BT_NOTE_FAR || b->kind == BT_NOTE_MOV_CR3)
		flow->context_en = in_context(cpu);
	if (b->kind == BT_NOTE_MOV_CR3) {
		if (flow->context_en)
			bt_packet_pip(cpu, cpu->env->cr[3], false);
		compare_stop_ranges(cpu);
	} else if (cpu->rtit.ctl >= BIT_ULL(ctz64(CTL_ADDR_CFG(0))) &&
		   (b->kind != BT_NOTE_COND || b->to != b->next)) {
		compare_ranges(cpu);
	}

	if (!flow->packet_en) {
		if (wants_packets(cpu))
			enter(cpu);
		else if (cpu->rtit.ctl & CTL_MTC_EN &&
			 !(++flow->quiet_branches % QUIET_BRANCHES_PER_READ))
			bt_packet_prepare(cpu);
	} else if (wants_packets(cpu)) {
		branch_within(cpu, b);
	} else {
		branch_out(cpu, b);
	}
}

static void gap_branch(struct bt_cpu *cpu, const struct branch *b)
{
	if (cpu->flow.block_in_kernel && in_kernel(cpu) && !cpu->flow.in_gap_nmi &&
	    b->kind != BT_NOTE_MOV_CR3 && b->kind != BT_NOTE_HALT)
		bt_count_untraced(cpu, b->from, b->to);
}

void bt_flow_settle(struct bt_cpu *cpu)
{
	struct bt_flow *flow = &cpu->flow;
	CPUX86State *env = cpu->env;
	struct branch b = {
		.kind = extract32(env->bt_note, 0, BT_NOTE_SHIFT),
		.from = flow->block_ip + (env->bt_note >> BT_NOTE_SHIFT),
		.next = flow->block_ip + flow->block_size,
		.to = env->eip,
	};

	if (b.kind == BT_NOTE_NONE)
		return;
	env->bt_note = BT_NOTE_NONE;

	if (flow->tracing) {
		cpu->timing.fresh = false;
		if (b.kind == BT_NOTE_START)
			trace_start(cpu);
		else if (b.kind == BT_NOTE_HALT)
			bt_event_wake(cpu);
		else
			trace_branch(cpu, &b);
		finish_step(cpu);
	} else if (bt_switches.untraced && in_gap(cpu)) {
		gap_branch(cpu, &b);
	}
}

void helper_bt_block(CPUX86State *env, void *block)
{
	const TranslationBlock *tb = block;
	struct bt_cpu *cpu = env->bt_cpu;
	struct bt_flow *flow = &cpu->flow;
	/* Only a REP prefix goes back into its block without a branch. */
	bool repeats = !env->bt_note && env->eip - flow->block_ip < flow->block_size;

	bt_flow_settle(cpu);
	flow->block_ip = env->eip;
	flow->block_size = tb->size;
	flow->block_in_kernel = in_kernel(cpu);
	if (unlikely(bt_switches.instructions))
		bt_instructions_add(cpu, tb->icount - repeats);
	if (flow->packet_en) {
		bt_capture_page(cpu, env->eip);
		if ((env->eip ^ (env->eip + tb->size - 1)) & TARGET_PAGE_MASK)
			bt_capture_page(cpu, env->eip + tb->size - 1);
	}
}

static void gap_interrupt(struct bt_cpu *cpu, int vector, bool external)
{
	struct bt_flow *flow = &cpu->flow;
	u64 *stats = cpu->count.gap_stats;

	if (external && vector == EXCP02_NMI) {
		stats[BT_STAT_GAP_NMIS]++;
		if (!flow->in_gap_nmi) {
			flow->in_gap_nmi = true;
			flow->nmi_ip = flow->event_ip;
			flow->nmi_sp = flow->event_sp;
		}
	} else if (!flow->in_gap_nmi) {
		stats[external ? BT_STAT_GAP_INTERRUPTS : BT_STAT_GAP_EXCEPTIONS]++;
	}
}

void bt_flow_interrupt(struct bt_cpu *cpu, int vector, bool external)
{
	struct bt_flow *flow = &cpu->flow;

	if (external && vector != EXCP02_NMI)
		cpu->count.instructions.irqs_off = 0;
	if (external && !flow->in_irq) {
		flow->in_irq = true;
		flow->irq_ip = flow->event_ip;
		flow->irq_sp = flow->event_sp;
	}
	if (in_gap(cpu))
		gap_interrupt(cpu, vector, external);
	if (!flow->tracing)
		return;

	cpu->timing.fresh = false;
	flow->context_en = in_context(cpu);
	compare_ranges(cpu);
	if (flow->packet_en) {
		bt_packet_ip(cpu, BT_FUP, flow->event_ip);
		if (wants_packets(cpu)) {
			bt_packet_mode(cpu);
			bt_packet_ip(cpu, BT_TIP, cpu->env->eip);
		} else {
			leave(cpu, flow->context_en);
		}
	} else if (wants_packets(cpu)) {
		enter(cpu);
	}
	finish_step(cpu);
}

void bt_flow_return(struct bt_cpu *cpu)
{
	u64 ip = cpu->env->eip, sp = cpu->env->regs[R_ESP];
	struct bt_flow *flow = &cpu->flow;

	bt_flow_settle(cpu);
	if (in_gap(cpu) && !flow->in_gap_nmi && !in_kernel(cpu))
		cpu->count.gap_stats[BT_STAT_GAP_USER_ENTRIES]++;

	/* The first IRET need not end an interrupt, since its handler may take exceptions. */
	if (ip == flow->nmi_ip && sp == flow->nmi_sp)
		flow->in_gap_nmi = false;
	/* A signal changes where user mode goes on. */
	if ((ip == flow->irq_ip && sp == flow->irq_sp) || !in_kernel(cpu))
		flow->in_irq = false;
}

void bt_flow_watch(struct bt_cpu *cpu)
{
	if (cpu->flow.tracing || bt_switches.instructions ||
	    (bt_switches.untraced && in_gap(cpu))) {
		cpu->env->hflags |= BT_HF_WATCHED;
	} else {
		cpu->env->hflags &= ~BT_HF_WATCHED;
		cpu->env->bt_note = BT_NOTE_NONE;
	}
}

void bt_flow_suspend(struct bt_cpu *cpu)
{
	bt_flow_settle(cpu);
	cpu->timing.fresh = false;
	if (cpu->flow.packet_en) {
		bt_packet_ip(cpu, BT_FUP, cpu->env->eip);
		leave(cpu, false);
	}
	bt_inject_end_overflow(cpu);
}

void bt_flow_resume(struct bt_cpu *cpu)
{
	bt_packet_reset(cpu);
	cpu->flow.block_ip = cpu->env->eip;
	cpu->env->bt_note = BT_NOTE_START;
	bt_flow_watch(cpu);
}

void bt_flow_enable(struct bt_cpu *cpu)
{
	cpu->flow.tracing = true;
	cpu->flow.trace_stop = false;
	bt_flow_resume(cpu);
}

void bt_flow_disable(struct bt_cpu *cpu)
{
	bt_flow_suspend(cpu);
	cpu->flow.tracing = false;
	bt_flow_watch(cpu);
}
