// SPDX-License-Identifier: GPL-2.0
/* What each packet means, given those before it. Makes at most one move per packet. */
#include <linux/types.h>

#include "../ild/x86.h"
#include "pt_decoder.h"

/* The packets that say nothing about the flow. */
#define NEUTRAL	(BIT(BT_PT_PAD) | BIT(BT_PT_VMCS) | BIT(BT_PT_CBR) | BIT(BT_PT_TSC) | \
		 BIT(BT_PT_TMA) | BIT(BT_PT_MTC) | BIT(BT_PT_CYC) | BIT(BT_PT_MNT) | \
		 BIT(BT_PT_MWAIT) | BIT(BT_PT_PWRE) | BIT(BT_PT_PWRX) | BIT(BT_PT_EVD) | \
		 BIT(BT_PT_BBP) | BIT(BT_PT_BIP))

static void move(struct bt_pt *pt, enum bt_pt_op op, u64 ip)
{
	bt_pt_move(pt, &(struct bt_pt_move){ .op = op, .ip = ip, .mode = pt->events.mode });
}

static void set_phase(struct bt_pt *pt, enum bt_pt_phase phase)
{
	pt->events.phase = phase;
	pt->events.fup = BT_FUP_INTERRUPT;
	pt->events.mode_pending = false;
}

/* Goes on in a plain flow, with this move. */
static void flow_from(struct bt_pt *pt, enum bt_pt_op op, u64 ip)
{
	set_phase(pt, BT_PHASE_FLOW);
	move(pt, op, ip);
}

static void fail(struct bt_pt *pt, const char *why)
{
	bt_pt_lose(pt, BT_LOSS_BAD_TRACE, why);
	set_phase(pt, BT_PHASE_LOST);
}

static u8 exec_mode(u64 bits)
{
	if (bits & BT_PT_MODE_CS_L)
		return BT_X86_64;
	return bits & BT_PT_MODE_CS_D ? BT_X86_32 : BT_X86_16;
}

static bool enters_guest(const struct bt_pt *pt, const struct bt_pt_packet *packet)
{
	return packet->type == BT_PT_PIP && (packet->payload & BT_PT_PIP_NR) &&
	       pt->events.skip_guests;
}

static void skip_guest(struct bt_pt *pt)
{
	set_phase(pt, BT_PHASE_GUEST);
	pt->events.met_guest = true;
	bt_pt_empty_stack(pt);
}

void bt_pt_enter_psb(struct bt_pt *pt)
{
	struct bt_pt_events *events = &pt->events;

	events->psb_in_guest = events->phase == BT_PHASE_GUEST;
	events->psb_has_ip = false;
	set_phase(pt, BT_PHASE_PSB);
	bt_pt_empty_stack(pt);
}

static void end_psb(struct bt_pt *pt)
{
	struct bt_pt_events *events = &pt->events;

	if (!events->synced_once)
		events->skip_guests = pt->config.host_only ||
				      (!events->psb_in_guest && !pt->config.follow_guests);
	events->synced_once = true;

	if (events->psb_in_guest && events->skip_guests) {
		skip_guest(pt);
		move(pt, BT_OP_IDLE, 0);
	} else if (events->psb_has_ip) {
		flow_from(pt, BT_OP_SYNC, pt->parser.last_ip);
	} else {
		flow_from(pt, BT_OP_IDLE, 0);
	}
}

static void overflow(struct bt_pt *pt)
{
	const struct bt_pt_events *events = &pt->events;
	/* The packets that tell a guest's code from the host's may be among those lost. */
	bool lost = events->phase == BT_PHASE_LOST || events->met_guest;

	bt_pt_count_loss(pt, BT_LOSS_OVERFLOW);
	bt_pt_drop_flow(pt);
	set_phase(pt, lost ? BT_PHASE_LOST : BT_PHASE_OVERFLOW);
}

static void in_psb(struct bt_pt *pt, const struct bt_pt_packet *packet)
{
	struct bt_pt_events *events = &pt->events;

	switch (packet->type) {
	case BT_PT_PSBEND:
		end_psb(pt);
		break;
	case BT_PT_FUP:
		events->psb_has_ip = packet->ip_bytes;
		break;
	case BT_PT_PIP:
		events->psb_in_guest = packet->payload & BT_PT_PIP_NR;
		break;
	case BT_PT_MODE_EXEC:
	case BT_PT_MODE_TSX:
		break;
	default:
		fail(pt, "a packet that does not belong in a PSB+");
	}
}

static void on_fup(struct bt_pt *pt, const struct bt_pt_packet *packet)
{
	struct bt_pt_events *events = &pt->events;
	enum bt_pt_fup fup = events->fup;

	if (events->mode_pending && fup != BT_FUP_ABORT)
		fup = BT_FUP_STATUS;
	if (fup == BT_FUP_IGNORED)
		set_phase(pt, BT_PHASE_FLOW);
	else if (!packet->ip_bytes)
		fail(pt, "a FUP without an address");
	else if (fup == BT_FUP_STATUS)
		flow_from(pt, BT_OP_REACH, packet->payload);
	else if (fup == BT_FUP_ABORT && (pt->config.errata & BT_PT_BDM64))
		flow_from(pt, BT_OP_ABORT, packet->payload);
	else
		flow_from(pt, BT_OP_INTERRUPT, packet->payload);
}

static bool traced(const struct bt_pt *pt)
{
	return pt->walk.node && pt->graph.nodes[pt->walk.node].place.kind != BT_OFF;
}

static void in_flow(struct bt_pt *pt, const struct bt_pt_packet *packet)
{
	struct bt_pt_events *events = &pt->events;
	u64 payload = packet->payload;

	switch (packet->type) {
	case BT_PT_TNT:
		bt_pt_move(pt, &(struct bt_pt_move){
			.tnts = (BIT(packet->nr_bits) | payload) << 1,
			.mode = events->mode,
		});
		break;
	case BT_PT_TNT_LONG:
		move(pt, BT_OP_LONG_TNT, BIT_ULL(packet->nr_bits) | payload);
		break;
	case BT_PT_TIP:
	case BT_PT_TIP_PGE:
		if (!packet->ip_bytes)
			fail(pt, "a TIP without an address");
		else
			flow_from(pt, packet->type == BT_PT_TIP ? BT_OP_BRANCH : BT_OP_ENABLE,
				  payload);
		break;
	case BT_PT_TIP_PGD:
		flow_from(pt, packet->ip_bytes ? BT_OP_LEAVE : BT_OP_DISABLE, payload);
		break;
	case BT_PT_FUP:
		on_fup(pt, packet);
		break;
	case BT_PT_MODE_EXEC:
		events->mode_pending = true;
		break;
	case BT_PT_MODE_TSX:
		if (traced(pt))
			events->fup = payload & BT_PT_MODE_ABORT ? BT_FUP_ABORT : BT_FUP_STATUS;
		break;
	case BT_PT_PIP:
		if (enters_guest(pt, packet)) {
			skip_guest(pt);
			if (traced(pt))
				move(pt, BT_OP_DISABLE, 0);
		} else if (pt->config.cr3_filter) {
			move(pt, BT_OP_PASS, BT_BLOCK_MOV_CR3);
		}
		break;
	case BT_PT_PTW:
		if (packet->has_fup)
			events->fup = BT_FUP_IGNORED;
		move(pt, BT_OP_PASS, BT_BLOCK_PTWRITE);
		break;
	case BT_PT_BEP:
		if (packet->has_fup)
			events->fup = BT_FUP_IGNORED;
		break;
	case BT_PT_EXSTOP:
	case BT_PT_CFE:
	case BT_PT_TRIG:
		if (packet->has_fup)
			events->fup = BT_FUP_STATUS;
		break;
	case BT_PT_STOP:
		flow_from(pt, BT_OP_IDLE, 0);
		break;
	default:
		fail(pt, "a PSBEND without a PSB");
	}
}

/*
 * A FUP or a TIP.PGE should tell where tracing resumed. SKD010 drops that packet,
 * and APL11 adds a TIP.PGD.
 */
static void after_overflow(struct bt_pt *pt, const struct bt_pt_packet *packet)
{
	struct bt_pt_events *events = &pt->events;
	bool doubt = events->fup == BT_FUP_ABORT || (pt->config.errata & BT_PT_SKD010);

	switch (packet->type) {
	case BT_PT_FUP:
		if (!packet->ip_bytes)
			break;
		set_phase(pt, doubt ? BT_PHASE_DOUBT : BT_PHASE_FLOW);
		move(pt, BT_OP_SYNC, packet->payload);
		break;
	case BT_PT_TIP:
		/* The dropped packet may have set the last IP. */
		if (packet->ip_bytes == BT_PT_IP_SIGNED_48 || packet->ip_bytes == BT_PT_IP_64)
			flow_from(pt, BT_OP_SYNC, packet->payload);
		else
			set_phase(pt, BT_PHASE_LOST);
		break;
	case BT_PT_TNT:
	case BT_PT_TNT_LONG:
		/* A later TIP may be deferred, and belong before some of these. */
		set_phase(pt, BT_PHASE_LOST);
		break;
	case BT_PT_TIP_PGD:
		flow_from(pt, BT_OP_IDLE, 0);
		break;
	case BT_PT_TIP_PGE:
		in_flow(pt, packet);
		break;
	case BT_PT_MODE_TSX:
		events->fup = packet->payload & BT_PT_MODE_ABORT ? BT_FUP_ABORT : BT_FUP_STATUS;
		break;
	case BT_PT_PIP:
		if (enters_guest(pt, packet))
			skip_guest(pt);
		break;
	}
}

/* If the FUP began an interrupt, no branch at its address has the TIP that follows. */
static void in_doubt(struct bt_pt *pt, const struct bt_pt_packet *packet)
{
	if (packet->type == BT_PT_TIP && packet->ip_bytes) {
		bt_pt_drop_flow(pt);
		flow_from(pt, BT_OP_SYNC, packet->payload);
	} else if (packet->type == BT_PT_TIP_PGD) {
		flow_from(pt, BT_OP_IDLE, 0);
	} else {
		if (packet->type != BT_PT_MODE_EXEC && packet->type != BT_PT_PIP)
			pt->events.phase = BT_PHASE_FLOW;
		in_flow(pt, packet);
	}
}

/* The flow is not traced, or lost, and the next packet with an IP tells where the host is. */
static void after_vm_exit(struct bt_pt *pt, const struct bt_pt_packet *packet)
{
	if ((packet->type == BT_PT_TIP || packet->type == BT_PT_TIP_PGE) && packet->ip_bytes)
		flow_from(pt, BT_OP_ENABLE, packet->payload);
	else if (packet->type == BT_PT_TIP_PGD)
		flow_from(pt, BT_OP_IDLE, 0);
	else if (enters_guest(pt, packet))
		skip_guest(pt);
	else if (packet->type == BT_PT_TNT || packet->type == BT_PT_TNT_LONG)
		fail(pt, "a VM exit without a target");
}

void bt_pt_event(struct bt_pt *pt, const struct bt_pt_packet *packet)
{
	struct bt_pt_events *events = &pt->events;

	if (packet->type == BT_PT_CYC)
		events->met_cyc = true;
	if (packet->type == BT_PT_MNT)
		bt_pt_note(pt, packet->payload);
	if (BIT(packet->type) & NEUTRAL)
		return;
	if (packet->type == BT_PT_MODE_EXEC) {
		events->mode = exec_mode(packet->payload);
		events->mode_bits = packet->payload;
	}

	if (packet->type == BT_PT_PSB)
		bt_pt_enter_psb(pt);
	else if (packet->type == BT_PT_OVF)
		overflow(pt);
	else if (events->phase == BT_PHASE_FLOW)
		in_flow(pt, packet);
	else if (events->phase == BT_PHASE_PSB)
		in_psb(pt, packet);
	else if (events->phase == BT_PHASE_OVERFLOW)
		after_overflow(pt, packet);
	else if (events->phase == BT_PHASE_DOUBT)
		in_doubt(pt, packet);
	else if (events->phase == BT_PHASE_VM_EXIT)
		after_vm_exit(pt, packet);
	else if (events->phase == BT_PHASE_GUEST && packet->type == BT_PT_PIP &&
		 !enters_guest(pt, packet))
		set_phase(pt, BT_PHASE_VM_EXIT);
}
