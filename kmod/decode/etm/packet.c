// SPDX-License-Identifier: GPL-2.0
#include <linux/bitops.h>
#include <linux/kernel.h>
#include <linux/string.h>
#include <linux/types.h>

#include "packet.h"

#define MORE			0x80	/* another byte of the field follows */
#define CYCLE_COUNT_BITS	21
#define MAX_CONTROL_BITS	28

/* The sections of a trace info packet. */
#define INFO_INFO		BIT(0)
#define INFO_KEY		BIT(1)
#define INFO_SPEC		BIT(2)
#define INFO_CYCT		BIT(3)
#define INFO_WNDW		BIT(4)

#define EXCEPTION_E1_E0		0x41
#define EXCEPTION_AT_TARGET	0x40
#define EXCEPTION_PE_RESET	0x00
#define EXCEPTION_FAILURE	0x18	/* of a transaction */
#define UNKNOWN_ADDRESS		0x70

#define Q_NO_ADDRESS		0xc
#define Q_NO_COUNT		0xf

/* The longest packet is a trace info. */
static_assert(BT_ETM_MAX_PACKET >= 1 + MAX_CONTROL_BITS / 7 + 5 * 5);

const u32 bt_etm_atoms[] = {
	/* 4 to 24 times E */
	0x1f, 0x3f, 0x7f, 0xff, 0x1ff, 0x3ff, 0x7ff, 0xfff, 0x1fff, 0x3fff, 0x7fff, 0xffff,
	0x1ffff, 0x3ffff, 0x7ffff, 0xfffff, 0x1fffff, 0x3fffff, 0x7fffff, 0xffffff, 0x1ffffff,
	0x20, 0x2a, 0x35,			/* NNNNN, NENEN, ENENE */
	0x4, 0x5, 0x6, 0x7,
	0x1e, 0x10, 0x1a, 0x15,			/* NEEE, NNNN, NENE, ENEN */
	/* 3 to 23 times E, and N */
	0x17, 0x2f, 0x5f, 0xbf, 0x17f, 0x2ff, 0x5ff, 0xbff, 0x17ff, 0x2fff, 0x5fff, 0xbfff,
	0x17fff, 0x2ffff, 0x5ffff, 0xbffff, 0x17ffff, 0x2fffff, 0x5fffff, 0xbfffff, 0x17fffff,
	0x3e,					/* NEEEE */
	0x2, 0x3,
	0x8, 0x9, 0xa, 0xb, 0xc, 0xd, 0xe, 0xf,
};

/* Before a mispredict: none, E, EE, N. */
static const u8 mispredict_atoms[] = { 0, 0x3, 0x7, 0x2 };

static const struct headers {
	u8 first, last;
	u8 type;
	u16 needs;		/* features of the unit */
} headers[] = {
	{ 0x01, 0x01, BT_ETM_TRACE_INFO, 0 },
	{ 0x02, 0x03, BT_ETM_TIMESTAMP, 0 },
	{ 0x04, 0x04, BT_ETM_TRACE_ON, 0 },
	{ 0x05, 0x05, BT_ETM_FUNCTION_RETURN, BT_ETM_CAN_FUNC_RET },
	{ 0x06, 0x06, BT_ETM_EXCEPTION, 0 },
	{ 0x07, 0x07, BT_ETM_EXCEPTION_RETURN, BT_ETM_V4 },
	{ 0x09, 0x09, BT_ETM_INSTRUMENTATION, BT_ETM_CAN_INSTRUMENT },
	{ 0x0a, 0x0a, BT_ETM_TRANSACTION_START, BT_ETM_ETE },
	{ 0x0b, 0x0b, BT_ETM_TRANSACTION_COMMIT, BT_ETM_ETE },
	{ 0x0c, 0x0d, BT_ETM_CYCLES_2, 0 },
	{ 0x0e, 0x0f, BT_ETM_CYCLES_1, 0 },
	{ 0x10, 0x1f, BT_ETM_CYCLES_3, 0 },
	{ 0x20, 0x27, BT_ETM_NUMBERED_SYNC, BT_ETM_CAN_DATA },
	{ 0x28, 0x2c, BT_ETM_UNNUMBERED_SYNC, BT_ETM_CAN_DATA },
	{ 0x2d, 0x2d, BT_ETM_COMMIT, 0 },
	{ 0x2e, 0x2e, BT_ETM_CANCEL_1, 0 },
	{ 0x2f, 0x2f, BT_ETM_CANCEL_1_MISPREDICT, 0 },
	{ 0x30, 0x33, BT_ETM_MISPREDICT, 0 },
	{ 0x34, 0x37, BT_ETM_CANCEL_2, 0 },
	{ 0x38, 0x3f, BT_ETM_CANCEL_3, 0 },
	{ 0x40, 0x42, BT_ETM_COND_2, BT_ETM_CAN_COND },
	{ 0x43, 0x43, BT_ETM_COND_FLUSH, BT_ETM_CAN_COND },
	{ 0x44, 0x46, BT_ETM_RESULT_4, BT_ETM_CAN_COND },
	{ 0x48, 0x4a, BT_ETM_RESULT_2, BT_ETM_CAN_COND },
	{ 0x4c, 0x4e, BT_ETM_RESULT_2, BT_ETM_CAN_COND },
	{ 0x50, 0x5f, BT_ETM_RESULT_3, BT_ETM_CAN_COND },
	{ 0x68, 0x6b, BT_ETM_RESULT_1, BT_ETM_CAN_COND },
	{ 0x6c, 0x6c, BT_ETM_COND_1, BT_ETM_CAN_COND },
	{ 0x6d, 0x6d, BT_ETM_COND_3, BT_ETM_CAN_COND },
	{ 0x6e, 0x6f, BT_ETM_RESULT_1, BT_ETM_CAN_COND },
	{ 0x70, 0x70, BT_ETM_IGNORE, BT_ETM_CAN_IGNORE },
	{ 0x71, 0x7f, BT_ETM_EVENT, 0 },
	{ 0x80, 0x81, BT_ETM_CONTEXT, 0 },
	{ 0x82, 0x82, BT_ETM_CONTEXT_32, 0 },
	{ 0x83, 0x83, BT_ETM_CONTEXT_32_T32, 0 },
	{ 0x85, 0x85, BT_ETM_CONTEXT_64, 0 },
	{ 0x86, 0x86, BT_ETM_CONTEXT_64_T32, 0 },
	{ 0x88, 0x88, BT_ETM_TS_MARKER, BT_ETM_CAN_MARK_TIME },
	{ 0x90, 0x92, BT_ETM_TARGET_MATCH, 0 },
	{ 0x95, 0x95, BT_ETM_TARGET_SHORT, 0 },
	{ 0x96, 0x96, BT_ETM_TARGET_SHORT_T32, 0 },
	{ 0x9a, 0x9a, BT_ETM_TARGET_32, 0 },
	{ 0x9b, 0x9b, BT_ETM_TARGET_32_T32, 0 },
	{ 0x9d, 0x9d, BT_ETM_TARGET_64, 0 },
	{ 0x9e, 0x9e, BT_ETM_TARGET_64_T32, 0 },
	{ 0xa0, 0xa2, BT_ETM_Q, BT_ETM_CAN_Q },
	{ 0xa5, 0xa6, BT_ETM_Q, BT_ETM_CAN_Q },
	{ 0xaa, 0xac, BT_ETM_Q, BT_ETM_CAN_Q },
	{ 0xaf, 0xaf, BT_ETM_Q, BT_ETM_CAN_Q },
	{ 0xb0, 0xb2, BT_ETM_SOURCE_MATCH, BT_ETM_ETE },
	{ 0xb4, 0xb4, BT_ETM_SOURCE_SHORT, BT_ETM_ETE },
	{ 0xb5, 0xb5, BT_ETM_SOURCE_SHORT_T32, BT_ETM_ETE },
	{ 0xb6, 0xb6, BT_ETM_SOURCE_32, BT_ETM_ETE },
	{ 0xb7, 0xb7, BT_ETM_SOURCE_32_T32, BT_ETM_ETE },
	{ 0xb8, 0xb8, BT_ETM_SOURCE_64, BT_ETM_ETE },
	{ 0xb9, 0xb9, BT_ETM_SOURCE_64_T32, BT_ETM_ETE },
	{ 0xc0, 0xd4, BT_ETM_ATOMS_6, 0 },
	{ 0xd5, 0xd7, BT_ETM_ATOMS_5, 0 },
	{ 0xd8, 0xdb, BT_ETM_ATOMS_2, 0 },
	{ 0xdc, 0xdf, BT_ETM_ATOMS_4, 0 },
	{ 0xe0, 0xf4, BT_ETM_ATOMS_6, 0 },
	{ 0xf5, 0xf5, BT_ETM_ATOMS_5, 0 },
	{ 0xf6, 0xf7, BT_ETM_ATOMS_1, 0 },
	{ 0xf8, 0xff, BT_ETM_ATOMS_3, 0 },
};

/* The forms of addresses, in the order of the types of target and of source addresses. */
static const u8 forms[] = {
	BT_ETM_FORM_MATCH, BT_ETM_FORM_SHORT, BT_ETM_FORM_SHORT + 1,
	BT_ETM_FORM_32, BT_ETM_FORM_32 + 1, BT_ETM_FORM_64, BT_ETM_FORM_64 + 1,
};

void bt_etm_parser_init(struct bt_etm_parser *parser, const struct bt_etm_unit *unit)
{
	parser->state = (struct bt_etm_state){};
	parser->unit = *unit;
	memset(parser->types, BT_ETM_RESERVED, sizeof(parser->types));
	for (const struct headers *some = headers; some < headers + ARRAY_SIZE(headers); some++) {
		if (!(some->needs & ~unit->features))
			memset(parser->types + some->first, some->type,
			       some->last - some->first + 1);
	}
}

/* A packet being parsed. Once it is @cut or @bad, reading gives zeros and stays in place. */
struct cursor {
	const u8 *at, *end;
	const struct bt_etm_unit *unit;
	struct bt_etm_packet *packet;
	struct bt_etm_state state;
	u8 header;
	bool cut, bad;
};

static u8 peek(struct cursor *c)
{
	c->cut |= !c->bad && c->at == c->end;
	return c->cut || c->bad ? 0 : *c->at;
}

static u8 take(struct cursor *c)
{
	u8 byte = peek(c);

	c->at += !c->cut && !c->bad;
	return byte;
}

static u64 take_bytes(struct cursor *c, unsigned int size)
{
	u64 value = 0;

	for (unsigned int i = 0; i < size; i++)
		value |= (u64)take(c) << i * BITS_PER_BYTE;
	return value;
}

/* A number of at most @bits, seven in each byte. */
static u32 take_number(struct cursor *c, unsigned int bits)
{
	unsigned int shift = 0;
	u64 value = 0;
	u8 byte;

	do {
		byte = take(c);
		value |= (u64)(byte & ~MORE) << shift;
		shift += 7;
	} while ((byte & MORE) && shift < bits);
	c->bad |= (byte & MORE) || value >> bits;
	return value;
}

static void set_value(struct cursor *c, u64 value)
{
	c->packet->value = value;
	c->packet->has |= BT_ETM_HAS_VALUE;
}

static void set_count(struct cursor *c, u16 meaning, u32 count)
{
	c->packet->count = count;
	c->packet->has |= meaning;
}

static void set_cycles(struct cursor *c, u32 cycles)
{
	c->packet->cycles = cycles;
	c->packet->has |= BT_ETM_HAS_CYCLES;
}

static void take_key(struct cursor *c)
{
	c->packet->keys[0] = take_number(c, 32);
	c->packet->has |= BT_ETM_HAS_KEY;
}

static void take_trace_info(struct cursor *c)
{
	u32 sections = take_number(c, MAX_CONTROL_BITS);

	/* The context stays, since the next context packet may only say that it did. */
	c->state = (struct bt_etm_state){ .history.wide = c->state.history.wide };
	set_value(c, sections & INFO_INFO ? take_number(c, 32) : 0);
	if (sections & INFO_KEY)
		take_key(c);
	if (sections & INFO_SPEC)
		set_count(c, BT_ETM_HAS_COUNT, take_number(c, 32));
	if (sections & INFO_CYCT)
		set_cycles(c, take_number(c, 32));
	if (sections & INFO_WNDW)
		take_number(c, 32);
	c->state.threshold = c->packet->cycles;
}

/* It replaces the low bits: seven for each of eight bytes, and eight for a ninth. */
static void take_timestamp(struct cursor *c)
{
	u64 *time = &c->state.timestamp;
	u8 byte = MORE;

	for (unsigned int shift = 0; shift <= 56 && (byte & MORE); shift += 7) {
		u64 mask = shift < 56 ? 0x7f : 0xff;

		byte = take(c);
		*time = (*time & ~(mask << shift)) | (byte & mask) << shift;
	}
	set_value(c, *time);
	if (c->header & 1)
		set_cycles(c, take_number(c, CYCLE_COUNT_BITS));
}

static void take_exception(struct cursor *c)
{
	u8 info = take(c);
	u16 type = info >> 1 & 0x1f;

	if (info & MORE)
		type |= (take(c) & 0x1f) << 5;
	set_value(c, type);
	if ((info & EXCEPTION_E1_E0) == EXCEPTION_AT_TARGET)
		c->packet->has |= BT_ETM_HAS_TARGET;

	if (!(c->unit->features & BT_ETM_ETE) ||
	    (type != EXCEPTION_PE_RESET && type != EXCEPTION_FAILURE) || peek(c) != UNKNOWN_ADDRESS)
		return;
	take(c);
	c->packet->type = type == EXCEPTION_FAILURE ? BT_ETM_TRANSACTION_FAIL : BT_ETM_PE_RESET;
	c->packet->has = 0;
	c->packet->value = 0;
	/* The history takes an unknown address as 0. */
	bt_etm_expand(&c->state.history, bt_etm_recipe(BT_ETM_FORM_64, 0), 0);
}

static void take_cycles(struct cursor *c)
{
	bool commits = c->unit->features & BT_ETM_CYCLES_COMMIT;
	u32 threshold = c->state.threshold;
	s64 commit;
	u8 byte;

	switch (c->packet->type) {
	case BT_ETM_CYCLES_1:
		commit = commits ? take_number(c, 32) : 0;
		if (!(c->header & 1))
			set_cycles(c, threshold + take_number(c, CYCLE_COUNT_BITS));
		break;
	case BT_ETM_CYCLES_2:
		byte = take(c);
		commit = (byte >> 4) + (c->header & 1 ? (s64)c->unit->max_depth - 15 : 1);
		set_cycles(c, threshold + (byte & 0xf));
		break;
	default:
		commit = (c->header >> 2 & 3) + 1;
		set_cycles(c, threshold + (c->header & 3));
	}
	if (!commits)
		return;
	c->bad |= commit < 0;
	set_count(c, BT_ETM_HAS_COMMIT, commit);
}

static void take_mispredict(struct cursor *c)
{
	struct bt_etm_packet *packet = c->packet;

	packet->has = BT_ETM_HAS_MISPREDICT;
	packet->atoms = mispredict_atoms[c->header & (packet->type == BT_ETM_CANCEL_3 ? 1 : 3)];
	if (packet->type == BT_ETM_CANCEL_2)
		set_count(c, BT_ETM_HAS_CANCEL, 1);
	else if (packet->type == BT_ETM_CANCEL_3)
		set_count(c, BT_ETM_HAS_CANCEL, (c->header >> 1 & 3) + 2);
}

/* One result, or two if bit 2 of the header is clear. The value has their CI bits. */
static void take_results(struct cursor *c)
{
	struct bt_etm_packet *packet = c->packet;

	packet->nr_results = c->header & BIT(2) ? 1 : 2;
	set_value(c, c->header & (BIT(packet->nr_results) - 1));
	for (unsigned int i = 0; i < packet->nr_results; i++) {
		u8 byte = take(c);

		packet->results[i] = byte & 0xf;
		packet->keys[i] = byte >> 4 & 7;
		if (byte & MORE)
			packet->keys[i] |= take_number(c, 32 - 3) << 3;
	}
}

static void take_context(struct cursor *c)
{
	struct bt_etm_packet *packet = c->packet;

	packet->has |= BT_ETM_HAS_CONTEXT;
	packet->context = take(c);
	if (packet->context & BT_ETM_CONTEXT_VMID)
		packet->vmid = take_bytes(c, c->unit->vmid_size);
	if (packet->context & BT_ETM_CONTEXT_ID)
		packet->context_id = take_bytes(c, c->unit->context_id_size);
	c->state.history.wide = packet->context & BT_ETM_CONTEXT_SF ? U64_MAX : 0;
}

static void take_address(struct cursor *c, unsigned int form, bool with_context)
{
	const struct bt_etm_recipe *recipe;
	u64 payload;

	if (form == BT_ETM_FORM_MATCH)
		form += c->header & 3;
	recipe = bt_etm_recipe(form, form < BT_ETM_FORM_NONE ? 0 : peek(c));
	payload = take_bytes(c, recipe->size - 1);
	/* The context comes last, but tells how wide the address is. */
	if (with_context)
		take_context(c);
	c->packet->address = bt_etm_expand(&c->state.history, recipe, payload);
	c->packet->has |= BT_ETM_HAS_ADDRESS;
}

static void take_q(struct cursor *c)
{
	unsigned int form = c->header & 0xf;

	if (form < Q_NO_ADDRESS)
		take_address(c, form, false);
	if (form != Q_NO_COUNT)
		set_count(c, BT_ETM_HAS_COUNT, take_number(c, 32));
}

static void take_payload(struct cursor *c)
{
	u8 type = c->packet->type, header = c->header;

	switch (type) {
	case BT_ETM_ATOMS_1 ... BT_ETM_ATOMS_6:
		c->packet->atoms = bt_etm_atoms[header - BT_ETM_FIRST_ATOMS];
		break;
	case BT_ETM_TARGET_MATCH ... BT_ETM_TARGET_64_T32:
		take_address(c, forms[type - BT_ETM_TARGET_MATCH], false);
		break;
	case BT_ETM_SOURCE_MATCH ... BT_ETM_SOURCE_64_T32:
		take_address(c, forms[type - BT_ETM_SOURCE_MATCH], false);
		break;
	case BT_ETM_CONTEXT_32 ... BT_ETM_CONTEXT_64_T32:
		take_address(c, forms[type - BT_ETM_CONTEXT_32 + BT_ETM_TARGET_32 -
				      BT_ETM_TARGET_MATCH], true);
		break;
	case BT_ETM_CONTEXT:
		if (header & 1)
			take_context(c);
		break;
	case BT_ETM_Q:
		take_q(c);
		break;
	case BT_ETM_TRACE_INFO:
		take_trace_info(c);
		break;
	case BT_ETM_TIMESTAMP:
		take_timestamp(c);
		break;
	case BT_ETM_EXCEPTION:
		take_exception(c);
		break;
	case BT_ETM_INSTRUMENTATION:
		c->packet->context = take(c) & BT_ETM_CONTEXT_EL;
		set_value(c, take_bytes(c, sizeof(u64)));
		break;
	case BT_ETM_CYCLES_1 ... BT_ETM_CYCLES_3:
		take_cycles(c);
		break;
	case BT_ETM_COMMIT:
		set_count(c, BT_ETM_HAS_COMMIT, take_number(c, 32));
		break;
	case BT_ETM_CANCEL_1:
		set_count(c, BT_ETM_HAS_CANCEL, take_number(c, 32));
		break;
	case BT_ETM_CANCEL_1_MISPREDICT:
		set_count(c, BT_ETM_HAS_CANCEL | BT_ETM_HAS_MISPREDICT, take_number(c, 32));
		break;
	case BT_ETM_CANCEL_2 ... BT_ETM_MISPREDICT:
		take_mispredict(c);
		break;
	case BT_ETM_COND_1:
		take_key(c);
		break;
	case BT_ETM_COND_3:
		set_value(c, take(c) & ~MORE);
		break;
	case BT_ETM_RESULT_1:
		take_results(c);
		break;
	case BT_ETM_RESULT_3:
		set_value(c, (header & 0xf) << 8 | take(c));
		break;
	case BT_ETM_COND_2:
	case BT_ETM_RESULT_4:
		set_value(c, header & 3);
		break;
	case BT_ETM_RESULT_2:
	case BT_ETM_NUMBERED_SYNC:
	case BT_ETM_UNNUMBERED_SYNC:
		set_value(c, header & 7);
		break;
	case BT_ETM_EVENT:
		set_value(c, header & 0xf);
	}
}

size_t bt_etm_parse(struct bt_etm_parser *parser, struct bt_etm_packet *packet, const u8 *bytes,
		    size_t size)
{
	struct cursor c = {
		.at = bytes + 1,
		.end = bytes + size,
		.unit = &parser->unit,
		.packet = packet,
		.state = parser->state,
		.header = *bytes,
	};

	*packet = (struct bt_etm_packet){ .type = parser->types[c.header] };
	take_payload(&c);
	if (c.cut)
		return 0;
	if (c.bad)
		*packet = (struct bt_etm_packet){ .type = BT_ETM_BAD_SEQUENCE };
	else
		parser->state = c.state;
	return c.at - bytes;
}
