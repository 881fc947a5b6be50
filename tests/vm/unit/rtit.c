// SPDX-License-Identifier: GPL-2.0
/* The IA32_RTIT_* MSRs, and the accesses that raise #GP. */
#include "unit.h"

#define STATUS_READ_ONLY	(STATUS_FILTER_EN | STATUS_CONTEXT_EN | STATUS_TRIGGER_EN)
#define OUTPUT_LOW_BITS		0x7f
#define CR3_MATCH_RESERVED	0x1f

static bool is_rtit(u32 msr)
{
	switch (msr) {
	case MSR_IA32_RTIT_OUTPUT_BASE ... MSR_IA32_RTIT_OUTPUT_MASK:
	case MSR_IA32_RTIT_CTL ... MSR_IA32_RTIT_CR3_MATCH:
	case MSR_IA32_RTIT_ADDR0_A ... MSR_IA32_RTIT_ADDR3_B:
		return true;
	default:
		return false;
	}
}

/* Returns NULL if this model lacks the MSR. */
static u64 *find_register(struct bt_rtit *rtit, u32 msr)
{
	u32 n = msr - MSR_IA32_RTIT_ADDR0_A;

	if (!bt_profile->pt)
		return NULL;
	switch (msr) {
	case MSR_IA32_RTIT_OUTPUT_BASE:
		return &rtit->output_base;
	case MSR_IA32_RTIT_OUTPUT_MASK:
		return &rtit->output_mask;
	case MSR_IA32_RTIT_CTL:
		return &rtit->ctl;
	case MSR_IA32_RTIT_STATUS:
		return &rtit->status;
	case MSR_IA32_RTIT_CR3_MATCH:
		return &rtit->cr3_match;
	default:
		if (n / 2 >= bt_profile->ranges)
			return NULL;
		return &rtit->addr[n / 2][n % 2];
	}
}

/* Returns the bits of @field if @ctl has one of the @allowed encodings there. */
static u64 if_listed(u64 ctl, u64 field, u32 allowed)
{
	return allowed & BIT(bt_field(ctl, field)) ? field : 0;
}

static bool ctl_is_valid(u64 ctl)
{
	const struct bt_profile *p = bt_profile;
	u64 known = CTL_TRACE_EN | CTL_OS | CTL_USER | CTL_CR3_FILTER | CTL_TSC_EN | CTL_DIS_RETC |
		    CTL_BRANCH_EN;

	if (p->topa)
		known |= CTL_TOPA;
	if (p->cyc_thresholds)
		known |= CTL_CYC_EN;
	if (p->mtc_periods)
		known |= CTL_MTC_EN;
	if (p->ptwrite)
		known |= CTL_PTW_EN | CTL_FUP_ON_PTW;
	if (p->power_events)
		known |= CTL_PWR_EVT_EN;
	known |= if_listed(ctl, CTL_PSB_FREQ, p->psb_periods) |
		 if_listed(ctl, CTL_CYC_THRESH, p->cyc_thresholds) |
		 if_listed(ctl, CTL_MTC_FREQ, p->mtc_periods);
	for (int n = 0; n < p->ranges; n++) {
		if (bt_field(ctl, CTL_ADDR_CFG(n)) <= ADDR_CFG_STOP)
			known |= CTL_ADDR_CFG(n);
	}
	if (ctl & ~known)
		return false;
	if (!(ctl & CTL_TRACE_EN))
		return true;
	return (ctl & CTL_TOPA || p->single_range) &&
	       (ctl & CTL_BRANCH_EN || !p->needs_branch_en) && !bt_switches.vmxon;
}

static bool write_is_valid(struct bt_cpu *cpu, u32 msr, u64 value)
{
	u64 status_bits = STATUS_READ_ONLY | STATUS_ERROR | STATUS_STOPPED |
			  (bt_profile->psb_periods ? STATUS_BYTE_COUNT : 0);

	/* While tracing, software may only rewrite CTL unchanged, or clear TraceEn. */
	if (cpu->rtit.ctl & CTL_TRACE_EN &&
	    (msr != MSR_IA32_RTIT_CTL || (value & CTL_TRACE_EN && value != cpu->rtit.ctl)))
		return false;

	switch (msr) {
	case MSR_IA32_RTIT_CTL:
		return ctl_is_valid(value);
	case MSR_IA32_RTIT_STATUS:
		return !(value & ~status_bits);
	case MSR_IA32_RTIT_OUTPUT_BASE:
		return !(value & OUTPUT_LOW_BITS) && !(value >> env_archcpu(cpu->env)->phys_bits);
	case MSR_IA32_RTIT_OUTPUT_MASK:
		return true;
	case MSR_IA32_RTIT_CR3_MATCH:
		return !(value & CR3_MATCH_RESERVED);
	default:
		return value == sextract64(value, 0, 48);
	}
}

static void start_tracing(struct bt_cpu *cpu)
{
	cpu->packet.since_psb = bt_field(cpu->rtit.status, STATUS_BYTE_COUNT);
	cpu->capture.config = cpu->rtit;
	bt_count_enable(cpu);
	bt_history_enable(cpu);
	bt_output_start(cpu);
	bt_flow_enable(cpu);
}

static void stop_tracing(struct bt_cpu *cpu)
{
	bt_flow_disable(cpu);
	bt_output_finish(cpu);
	if (cpu->rtit.ctl & CTL_TRACE_EN && bt_profile->psb_periods)
		cpu->rtit.status = deposit64(cpu->rtit.status, ctz64(STATUS_BYTE_COUNT),
					     ctpop64(STATUS_BYTE_COUNT), cpu->packet.since_psb);
}

static void write_ctl(struct bt_cpu *cpu, u64 ctl)
{
	if (ctl & cpu->rtit.ctl & CTL_TRACE_EN)
		return;
	if (cpu->flow.tracing) {
		stop_tracing(cpu);
		bt_history_disable(cpu);
	}
	cpu->rtit.ctl = ctl;
	if (ctl & CTL_TRACE_EN)
		start_tracing(cpu);
}

/* The count goes on, with its packets dropped, until software next writes CTL. */
void bt_rtit_vmxon(struct bt_cpu *cpu)
{
	if (!(cpu->rtit.ctl & CTL_TRACE_EN))
		return;
	stop_tracing(cpu);
	cpu->rtit.ctl &= ~CTL_TRACE_EN;
	bt_flow_enable(cpu);
}

static enum bt_msr_result refuse(struct bt_cpu *cpu)
{
	cpu->count.stats[BT_STAT_GPS]++;
	return BT_MSR_GP;
}

enum bt_msr_result bt_rtit_read(struct bt_cpu *cpu, u32 msr, u64 *value)
{
	u64 *reg;

	if (!is_rtit(msr))
		return BT_MSR_NOT_OURS;
	reg = find_register(&cpu->rtit, msr);
	if (!reg)
		return refuse(cpu);

	*value = *reg;
	if (msr == MSR_IA32_RTIT_OUTPUT_MASK)
		*value |= OUTPUT_LOW_BITS;
	if (msr == MSR_IA32_RTIT_STATUS && cpu->rtit.ctl & CTL_TRACE_EN) {
		*value |= cpu->flow.filter_en && !cpu->flow.trace_stop && bt_profile->ranges ?
			  STATUS_FILTER_EN : 0;
		*value |= cpu->flow.context_en ? STATUS_CONTEXT_EN : 0;
		*value |= cpu->output.open ? STATUS_TRIGGER_EN : 0;
	}
	return BT_MSR_DONE;
}

enum bt_msr_result bt_rtit_write(struct bt_cpu *cpu, u32 msr, u64 value)
{
	u64 *reg;

	if (!is_rtit(msr))
		return BT_MSR_NOT_OURS;
	reg = find_register(&cpu->rtit, msr);
	if (!reg || !write_is_valid(cpu, msr, value))
		return refuse(cpu);

	if (msr == MSR_IA32_RTIT_CTL)
		write_ctl(cpu, value);
	else if (msr == MSR_IA32_RTIT_STATUS)
		*reg = value & ~STATUS_READ_ONLY;
	else
		*reg = value;
	return BT_MSR_DONE;
}
