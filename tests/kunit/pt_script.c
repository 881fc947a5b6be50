// SPDX-License-Identifier: GPL-2.0
#include <linux/kernel.h>
#include <linux/string.h>
#include <linux/unaligned.h>

#include "decode/pt_note.h"
#include "decode/pt_packet.h"
#include "pt_script.h"

/* Where one name starts another, the longer comes first. */
static const struct {
	const char *name;
	u8 kind;
} kinds[] = {
	{ "taken_out", BT_TAKEN_OUT },
	{ "taken", BT_TAKEN }, { "not_taken", BT_NOT_TAKEN }, { "jump", BT_JUMP },
	{ "call", BT_CALL }, { "return", BT_RETURN }, { "far_return", BT_FAR_RETURN },
	{ "far", BT_FAR }, { "thunk_call", BT_THUNK_CALL }, { "thunk_jump", BT_THUNK_JUMP },
	{ "entry", BT_ENTRY }, { "run_open", BT_RUN_OPEN }, { "run", BT_RUN },
};

static const char * const losses[] = {
	[BT_LOSS_OVERFLOW] = "overflow",
	[BT_LOSS_NO_CODE] = "no_code",
	[BT_LOSS_BAD_TRACE] = "bad_trace",
	[BT_LOSS_LOOP] = "loop",
};

int pt_script_init(struct kunit *test)
{
	struct pt_script *script = kunit_kzalloc(test, sizeof(*script), GFP_KERNEL);

	KUNIT_ASSERT_NOT_NULL(test, script);
	script->rig = kunit_kmalloc(test, sizeof(*script->rig), GFP_KERNEL);
	KUNIT_ASSERT_NOT_NULL(test, script->rig);
	script->input.base = PT_BASE;
	script->input.code = script->code;
	script->input.trace = script->trace;
	test->priv = script;
	return 0;
}

static bool accept(const char **text, const char *word)
{
	if (strncmp(*text, word, strlen(word)))
		return false;
	*text += strlen(word);
	return true;
}

static bool more(const char **text)
{
	while (accept(text, " "))
		;
	return **text;
}

static u64 number(struct kunit *test, const char **text, unsigned int base)
{
	static const char digits[] = "0123456789abcdef";
	const char *start = *text, *digit;
	u64 value = 0;

	for (; **text && (digit = strchr(digits, **text)); ++*text)
		value = value * base + (digit - digits);
	KUNIT_ASSERT_TRUE_MSG(test, *text > start, "no digit at \"%s\"", start);
	return value;
}

static u64 address(struct kunit *test, const char **text)
{
	struct pt_script *script = test->priv;

	accept(text, ":");
	return accept(text, "?") ? 0 : script->input.base + number(test, text, 16);
}

void pt_set_code(struct kunit *test, const char *code)
{
	struct pt_script *script = test->priv;
	size_t size = 0;

	memset(script->code, 0xcc, sizeof(script->code));
	while (more(&code)) {
		if (accept(&code, "@"))
			size = number(test, &code, 16);
		else
			script->code[size++] = number(test, &code, 16);
	}
	script->input.code_size = size;
}

static void put(struct pt_script *script, u64 bytes, size_t size)
{
	put_unaligned_le64(bytes, script->trace + script->input.trace_size);
	script->input.trace_size += size;
}

static void put_ip(struct kunit *test, const char **text, u8 opcode)
{
	put(test->priv, opcode | BT_PT_IP_64 << 5, 1);
	put(test->priv, address(test, text), 8);
}

static void put_psb(struct pt_script *script)
{
	put(script, 0x8202820282028202, 8);
	put(script, 0x8202820282028202, 8);
}

static void put_note(struct pt_script *script, enum bt_note note, u64 value)
{
	put(script, 0x88c302, 3);
	put(script, bt_note_payload(note, value), 8);
}

static bool put_notes(struct kunit *test, const char **text)
{
	static const char * const names[] = {
		[BT_NOTE_SPACE] = "space", [BT_NOTE_CONTEXT] = "context", [BT_NOTE_MUTE] = "mute",
		[BT_NOTE_TASK_OUT] = "out", [BT_NOTE_TASK_IN] = "in", [BT_NOTE_MARKER] = "marker",
		[BT_NOTE_TEXT] = "text", [BT_NOTE_GAP] = "gap", [BT_NOTE_PAUSE] = "pause",
	};

	if (accept(text, "'")) {
		while (**text && **text != ' ') {
			u64 bytes = 0;

			for (unsigned int i = 0; i < 7 && **text && **text != ' '; i++)
				bytes |= (u64)(u8)*(*text)++ << 8 * i;
			put_note(test->priv, BT_NOTE_STRING, bytes);
		}
		return true;
	}
	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		if (names[i] && accept(text, names[i])) {
			put_note(test->priv, i, accept(text, ":") ? number(test, text, 16) : 0);
			return true;
		}
	}
	return false;
}

static void put_packet(struct kunit *test, const char **text)
{
	struct pt_script *script = test->priv;

	if (accept(text, "tip:")) {
		put_ip(test, text, BT_PT_OP_TIP);
	} else if (accept(text, "fup:")) {
		put_ip(test, text, BT_PT_OP_FUP);
	} else if (accept(text, "pge:")) {
		put_ip(test, text, BT_PT_OP_PGE);
	} else if (accept(text, "pgd:")) {
		put_ip(test, text, BT_PT_OP_PGD);
	} else if (accept(text, "pgd")) {
		put(script, BT_PT_OP_PGD, 1);
	} else if (accept(text, "stop:")) {
		put_ip(test, text, BT_PT_OP_FUP);
		put(script, BT_PT_OP_PGD, 1);
	} else if (accept(text, "tnt:")) {
		const char *start = *text;
		u64 bits = number(test, text, 2);

		put(script, (BIT(*text - start) | bits) << 1, 1);
	} else if (accept(text, "psbend")) {
		put(script, 0x2302, 2);
	} else if (accept(text, "psb")) {
		put_psb(script);
	} else if (accept(text, "ovf")) {
		put(script, 0xf302, 2);
	} else if (accept(text, "sync")) {
		put_psb(script);
		if (**text == ':')
			put_ip(test, text, BT_PT_OP_FUP);
		put(script, 0x2302, 2);
	} else if (accept(text, "tsc:")) {
		put(script, number(test, text, 16) << 8 | BT_PT_OP_TSC, 8);
	} else if (!put_notes(test, text)) {
		put(script, number(test, text, 16), 1);
	}
}

void pt_set_trace(struct kunit *test, const char *trace)
{
	struct pt_script *script = test->priv;

	script->input.trace_size = 0;
	while (more(&trace))
		put_packet(test, &trace);
	/* The hot loop leaves the last bytes to the packet parser. */
	put(script, 0, 8);
	put(script, 0, 8);
}

static struct bt_record parse_record(struct kunit *test, const char **text)
{
	struct bt_record record = { .count = 1 };
	size_t i = 0;

	while (!accept(text, kinds[i].name)) {
		i++;
		KUNIT_ASSERT_LT_MSG(test, i, ARRAY_SIZE(kinds), "no record at \"%s\"", *text);
	}
	record.kind = kinds[i].kind;
	if (accept(text, "+into"))
		record.kind |= BT_INTO_THUNK;
	if (accept(text, "+in"))
		record.kind |= BT_IN_THUNK;
	if (accept(text, "+irq"))
		record.kind |= BT_IN_IRQ;
	if (kinds[i].kind != BT_ENTRY)
		record.from = address(test, text);
	accept(text, ":");
	record.to = kinds[i].kind >= BT_RUN ? number(test, text, 16) : address(test, text);
	if (accept(text, "*"))
		record.count = number(test, text, 16);
	return record;
}

static bool parse_loss(const char **text, u64 *loss)
{
	for (size_t i = 0; i < ARRAY_SIZE(losses); i++) {
		if (accept(text, losses[i])) {
			loss[i]++;
			return true;
		}
	}
	return false;
}

/* Edges, entries and runs are 0, 1 and 2. */
static unsigned int family(u8 kind)
{
	return ((kind & BT_KIND_MASK) >= BT_ENTRY) + ((kind & BT_KIND_MASK) >= BT_RUN);
}

void pt_expect(struct kunit *test, const char *expected, unsigned int times)
{
	struct pt_script *script = test->priv;
	const struct pt_counts *counts = &script->rig->counts;
	const struct bt_pt_stats *stats = bt_pt_stats(script->rig->pt);
	unsigned int families = BIT(0), nr_expected = 0, nr_found = 0;
	u64 loss[ARRAY_SIZE(losses)] = {};

	for (const char *text = expected, *item; more(&text);) {
		struct bt_record record;
		u64 count;

		item = text;
		if (parse_loss(&text, loss))
			continue;
		record = parse_record(test, &text);
		count = pt_counts_get(counts, record.kind, record.from, record.to);
		KUNIT_EXPECT_EQ_MSG(test, count, record.count * times, "at \"%s\"", item);
		families |= BIT(family(record.kind));
		nr_expected++;
	}
	for (u32 i = 0; i < counts->tally.nr; i++)
		nr_found += families >> family(counts->tally.records[i].kind) & 1;
	KUNIT_EXPECT_EQ_MSG(test, nr_found, nr_expected, "records, for \"%s\"", expected);
	for (size_t i = 0; i < ARRAY_SIZE(losses); i++)
		KUNIT_EXPECT_EQ_MSG(test, stats->loss[i], loss[i] * times, "%s (%s), for \"%s\"",
				    losses[i], stats->error ?: "", expected);
}

void pt_check(struct kunit *test, const char *trace, const char *expected)
{
	static const struct pt_manner manners[] = {
		{ .memory = BT_PT_MIN_MEMORY },
		{ .memory = BT_PT_MIN_MEMORY, .max_cut = 1, .max_budget = 1 },
		{ .memory = BT_PT_MIN_MEMORY, .plain = true },
	};
	struct pt_script *script = test->priv;
	struct pt_rig *rig = script->rig;

	pt_set_trace(test, trace);
	for (size_t i = 0; i < ARRAY_SIZE(manners); i++) {
		pt_rig_decode(rig, &script->input, manners[i]);
		pt_rig_feed(rig, script->trace, script->input.trace_size);
		bt_pt_end(rig->pt);
		pt_rig_flush(rig);
		pt_expect(test, expected, 2);
	}
}
