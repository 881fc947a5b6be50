// SPDX-License-Identifier: GPL-2.0
/* Encodings from Intel's manual and its APX and FRED specifications. */
#include <kunit/test.h>
#include <linux/errno.h>
#include <linux/kernel.h>
#include <linux/string.h>

#include "ild/x86.h"

#define IP	0x1000

/* All of @bytes are one instruction. */
struct example {
	const char *what;
	const char *bytes;
	u8 len;
	u8 mode;
	u8 class;
	u8 hint;
	u64 target;
};

#define EXAMPLE(bits, code, name, ...) \
	{ .what = name, .bytes = code, .len = sizeof(code) - 1, .mode = BT_X86_##bits, __VA_ARGS__ }
#define PLAIN(bits, code, name)		EXAMPLE(bits, code, name)
#define HINT(bits, code, name, is)	EXAMPLE(bits, code, name, .hint = BT_HINT_##is)
#define BRANCH(bits, code, name, is)	EXAMPLE(bits, code, name, .class = BT_INSN_##is)
#define DIRECT(bits, code, name, is, to) \
	EXAMPLE(bits, code, name, .class = BT_INSN_##is, .target = to)

static void check_example(struct kunit *test, const struct example *want)
{
	u8 code[BT_X86_MAX_LEN + 1];
	struct bt_insn insn;
	unsigned int size;

	/* What follows an instruction must not matter. */
	memset(code, 0xff, sizeof(code));
	memcpy(code, want->bytes, want->len);
	for (size = 0; size <= sizeof(code); size++) {
		int err = bt_x86_decode(&insn, code, size, IP, want->mode);

		KUNIT_ASSERT_EQ_MSG(test, err, size < want->len ? -ENODATA : 0, "%s in %u bytes",
				    want->what, size);
		if (err)
			continue;
		KUNIT_ASSERT_EQ_MSG(test, insn.len, want->len, "%s", want->what);
		KUNIT_ASSERT_EQ_MSG(test, insn.class, want->class, "%s", want->what);
		KUNIT_ASSERT_EQ_MSG(test, insn.hint, want->hint, "%s", want->what);
		KUNIT_ASSERT_EQ_MSG(test, insn.target, want->target, "%s", want->what);
	}
}

static void check_examples(struct kunit *test, const struct example *examples, size_t nr)
{
	while (nr--)
		check_example(test, examples++);
}

static void x86_operands(struct kunit *test)
{
	static const struct example examples[] = {
		PLAIN(64, "\x90", "nop"),
		PLAIN(64, "\x8b\x00", "mov (%rax)"),
		PLAIN(64, "\x8b\x40\x01", "mov disp8(%rax)"),
		PLAIN(64, "\x8b\x80\x01\x02\x03\x04", "mov disp32(%rax)"),
		PLAIN(64, "\x8b\x05\x01\x02\x03\x04", "mov disp32(%rip)"),
		PLAIN(64, "\x8b\x04\x25\x01\x02\x03\x04", "mov with a SIB and no base"),
		PLAIN(64, "\x8b\x44\x25\x01", "mov with a SIB and base %rbp"),
		PLAIN(64, "\x67\x8b\x06", "mov (%esi)"),
		PLAIN(32, "\x67\x8b\x06\x01\x02", "mov disp16"),
		PLAIN(16, "\x8b\x04", "mov (%si), which has no SIB"),
		PLAIN(16, "\x8b\x80\x01\x02", "mov disp16(%bx,%si)"),
		PLAIN(16, "\x67\x8b\x04\x24", "mov (%esp)"),
		PLAIN(64, "\x0f\x20\x05", "mov from %cr0, which ignores mod"),
		PLAIN(64, "\xa1\x01\x02\x03\x04\x05\x06\x07\x08", "mov from a 64-bit address"),
		PLAIN(64, "\x67\xa1\x01\x02\x03\x04", "mov from a 32-bit address"),
		PLAIN(16, "\xa1\x01\x02", "mov from a 16-bit address"),
		PLAIN(64, "\x48\xb8\x01\x02\x03\x04\x05\x06\x07\x08", "mov $imm64"),
		PLAIN(64, "\x66\x48\x05\x01\x02\x03\x04", "REX.W beats 66"),
		PLAIN(64, "\x48\x66\xb8\x01\x02", "REX before a prefix is ignored"),
		PLAIN(16, "\x66\xb8\x01\x02\x03\x04", "mov $imm32"),
		PLAIN(32, "\x48", "dec, which is no REX"),
		PLAIN(64, "\xf6\xc0\x01", "test $imm8"),
		PLAIN(64, "\xf7\xc8\x01\x02\x03\x04", "test $imm32 as /1"),
		PLAIN(64, "\xf7\xd0", "not"),
		PLAIN(64, "\xc8\x01\x02\x03", "enter"),
		PLAIN(64, "\x0f\x0b", "ud2"),
		PLAIN(64, "\x67\x0f\xb9\x40\x01", "ud1"),
	};

	check_examples(test, examples, ARRAY_SIZE(examples));
}

static void x86_opcode_maps(struct kunit *test)
{
	static const struct example examples[] = {
		PLAIN(64, "\x66\x0f\x38\x80\x08", "invept, whose 80 is no jump"),
		PLAIN(64, "\x66\x0f\x3a\x0f\xc1\x08", "palignr"),
		PLAIN(64, "\x0f\x0f\x40\x01\x9e", "3DNow pfadd"),
		PLAIN(64, "\x0f\x78\xc1", "vmread"),
		PLAIN(64, "\x66\x0f\x78\xc0\x01\x02", "extrq"),
		PLAIN(64, "\xc5\xf8\x77", "vzeroupper"),
		PLAIN(64, "\xc5\xf9\x70\xc1\x01", "vpshufd"),
		PLAIN(64, "\xc4\xe2\x79\x00\xc1", "vpshufb"),
		PLAIN(64, "\xc4\xe3\xfb\xf0\xc1\x01", "rorx"),
		PLAIN(64, "\xc4\xe7\x7b\xf8\xc0\x01\x02\x03\x04", "urdmsr $imm32"),
		PLAIN(32, "\xc5\xf8\x58\xc1", "vaddps"),
		PLAIN(32, "\xc5\x00", "lds"),
		PLAIN(32, "\x62\x00", "bound"),
		PLAIN(64, "\x62\xf1\x7c\x48\x58\x40\x01", "EVEX vaddps"),
		PLAIN(64, "\x62\xf3\x7d\x48\x25\xc1\x01", "vpternlogd"),
		PLAIN(64, "\x62\xf5\x7c\x48\x58\xc1", "vaddph"),
		PLAIN(64, "\x62\xf6\x7d\x48\x2c\xc1", "vscalefph"),
		PLAIN(64, "\x8f\xc0", "pop"),
		PLAIN(64, "\x8f\xe8\x78\xc0\xc1\x01", "XOP vprotb"),
		PLAIN(64, "\x8f\xea\x78\x10\xc1\x01\x02\x03\x04", "XOP bextr"),
	};

	check_examples(test, examples, ARRAY_SIZE(examples));
}

static void x86_near_branches(struct kunit *test)
{
	static const struct example examples[] = {
		DIRECT(64, "\x74\x10", "je", COND, IP + 0x12),
		DIRECT(64, "\x3e\x0f\x85\x00\xff\xff\xff", "hinted jne", COND, IP + 7 - 0x100),
		DIRECT(64, "\xe2\xfe", "loop", COND, IP),
		DIRECT(64, "\x67\xe3\x00", "jecxz", COND, IP + 3),
		DIRECT(64, "\xeb\x80", "short jmp", JUMP, IP + 2 - 0x80),
		DIRECT(64, "\xe9\x00\x00\x00\x80", "jmp", JUMP, IP + 5 + 0xffffffff80000000),
		DIRECT(32, "\xe9\x00\x00\x00\x80", "jmp wraps at 4 GiB", JUMP, IP + 0x80000005U),
		DIRECT(16, "\xe9\x00\x80", "jmp wraps at 64 KiB", JUMP, IP + 0x8003),
		DIRECT(32, "\x66\xe8\x00\x80", "16-bit call", CALL, IP + 0x8004),
		DIRECT(16, "\x66\xe8\x00\x00\x01\x00", "32-bit call", CALL, IP + 0x10006),
		DIRECT(64, "\x66\xe8\x00\x00\x01\x00", "Intel ignores 66", CALL, IP + 0x10006),
		BRANCH(64, "\x41\xff\xd3", "call *%r11", CALL_INDIRECT),
		BRANCH(64, "\x3e\xff\x24\xc5\x01\x02\x03\x04", "notrack jmp", JUMP_INDIRECT),
		BRANCH(64, "\xf3\xc3", "rep ret", RETURN),
		BRANCH(64, "\xc2\x08\x00", "ret $8", RETURN),
		PLAIN(64, "\xff\x30", "push"),
		PLAIN(64, "\xc7\xf8\x01\x02\x03\x04", "xbegin"),
	};

	check_examples(test, examples, ARRAY_SIZE(examples));
}

static void x86_far_transfers(struct kunit *test)
{
	static const struct example examples[] = {
		BRANCH(32, "\x9a\x01\x02\x03\x04\x08\x00", "lcall", FAR_CALL),
		BRANCH(16, "\xea\x01\x02\x08\x00", "ljmp", FAR_JUMP),
		BRANCH(64, "\xff\x18", "lcall *(%rax)", FAR_CALL),
		BRANCH(64, "\x48\xff\x28", "ljmp *(%rax)", FAR_JUMP),
		BRANCH(64, "\xcb", "lret", FAR_RETURN),
		BRANCH(64, "\xca\x08\x00", "lret $8", FAR_RETURN),
		BRANCH(64, "\x48\xcf", "iretq", FAR_RETURN),
		BRANCH(64, "\x0f\x05", "syscall", FAR_CALL),
		BRANCH(64, "\x48\x0f\x07", "sysretq", FAR_RETURN),
		BRANCH(32, "\x0f\x34", "sysenter", FAR_CALL),
		BRANCH(64, "\x0f\x35", "sysexit", FAR_RETURN),
		BRANCH(64, "\x0f\x01\xc1", "vmcall", FAR_CALL),
		BRANCH(64, "\x0f\x01\xc2", "vmlaunch", FAR_RETURN),
		BRANCH(64, "\x0f\x01\xc3", "vmresume", FAR_RETURN),
		BRANCH(64, "\xf3\x0f\x01\xec", "uiret", FAR_RETURN),
		BRANCH(64, "\xf2\x0f\x01\xca", "erets", FAR_RETURN),
		BRANCH(64, "\xf3\x0f\x01\xca", "eretu", FAR_RETURN),
		PLAIN(64, "\x0f\x01\xca", "clac"),
		PLAIN(64, "\x0f\x01\xc4", "vmxoff"),
		BRANCH(64, "\xcc", "int3", TRAP),
		BRANCH(64, "\xf1", "int1", TRAP),
		BRANCH(64, "\xcd\x80", "int $0x80", TRAP),
		PLAIN(32, "\xce", "into"),
	};

	check_examples(test, examples, ARRAY_SIZE(examples));
}

static void x86_apx(struct kunit *test)
{
	static const struct example examples[] = {
		PLAIN(32, "\xd5\x0a", "aad, which is no REX2"),
		PLAIN(64, "\xd5\x18\x50", "pushp %r16"),
		PLAIN(64, "\xd5\x18\xb8\x01\x02\x03\x04\x05\x06\x07\x08", "mov $imm64, %r16"),
		PLAIN(64, "\x66\xd5\x10\x81\xc0\x01\x02", "add $imm16, %r16w"),
		PLAIN(64, "\xd5\xc8\xaf\x44\x24\x01", "imul in the 0f map"),
		PLAIN(64, "\xd5\x90\xba\xe0\x01", "bt $1, %r16d"),
		BRANCH(64, "\xd5\x10\xff\xd0", "call *%r16", CALL_INDIRECT),
		BRANCH(64, "\xd5\x00\xc3", "ret", RETURN),
		BRANCH(64, "\xd5\x80\x05", "syscall", FAR_CALL),
		DIRECT(64, "\xd5\x00\xa1\x01\x02\x03\x04\x05\x06\x07\x88", "jmpabs", JUMP,
		       0x8807060504030201),
		PLAIN(64, "\x62\xf4\x7c\x18\x01\xc1", "add with a new destination"),
		PLAIN(64, "\x62\xf4\x7c\x0c\x83\xc0\x01", "add $imm8 without flags"),
		PLAIN(64, "\x62\xf4\x7c\x0c\x81\xc0\x01\x02\x03\x04", "add $imm32 without flags"),
		PLAIN(64, "\x62\xf4\x7d\x0c\x81\xc0\x01\x02", "add $imm16 without flags"),
		PLAIN(64, "\x62\xf4\xfd\x0c\x81\xc0\x01\x02\x03\x04", "EVEX.W beats EVEX.pp"),
		PLAIN(64, "\x62\xf4\x04\x04\xf6\xc0\x01", "ctest $imm8"),
		PLAIN(64, "\x62\xf4\x7c\x0c\xf7\xd8", "neg without flags"),
		PLAIN(64, "\x62\xf4\x7c\x0c\x24\xc1\x01", "shld $1 without flags"),
		PLAIN(64, "\x62\xf4\x64\x18\xff\xf0", "push2"),
		PLAIN(64, "\x62\xf7\x7f\x08\xf8\xc0\x01\x02\x03\x04", "EVEX urdmsr $imm32"),
	};

	check_examples(test, examples, ARRAY_SIZE(examples));
}

static void x86_hints(struct kunit *test)
{
	static const struct example examples[] = {
		HINT(64, "\x0f\x22\xdf", "mov %rdi, %cr3", MOV_CR3),
		PLAIN(64, "\x0f\x20\xdf", "mov %cr3, %rdi"),
		PLAIN(64, "\x0f\x22\xe7", "mov %rdi, %cr4"),
		HINT(64, "\xf3\x48\x0f\xae\xe0", "ptwrite %rax", PTWRITE),
		PLAIN(64, "\x0f\xae\x20", "xsave"),
		HINT(64, "\x4c\x89\x1c\x24", "mov %r11, (%rsp)", SET_RETURN),
		HINT(64, "\xd5\x48\x89\x04\x24", "mov %r16, (%rsp)", SET_RETURN),
		HINT(32, "\x89\x04\x24", "mov %eax, (%esp)", SET_RETURN),
		PLAIN(64, "\x89\x04\x24", "mov %eax, (%rsp)"),
		PLAIN(64, "\x49\x89\x04\x24", "mov %rax, (%r12)"),
		PLAIN(64, "\xd5\x18\x89\x04\x24", "mov %rax, (%r20)"),
		PLAIN(64, "\x4a\x89\x04\x24", "mov %rax, (%rsp,%r12)"),
		PLAIN(64, "\x65\x48\x89\x04\x24", "mov %rax, %gs:(%rsp)"),
		HINT(32, "\x65\x26\x89\x04\x24", "the later segment counts", SET_RETURN),
		PLAIN(64, "\x48\x89\x44\x24\x08", "mov %rax, 8(%rsp)"),
		HINT(64, "\x0f\xae\xe8", "lfence", BARRIER),
		HINT(64, "\xf3\x0f\x1e\xfa", "endbr64", BARRIER),
		HINT(32, "\xf3\x0f\x1e\xfb", "endbr32", BARRIER),
		PLAIN(64, "\xf3\x0f\xae\xe8", "incssp"),
		PLAIN(64, "\xf3\xf2\x0f\x1e\xfa", "the later of f2 and f3 counts"),
	};

	check_examples(test, examples, ARRAY_SIZE(examples));
}

static void x86_undefined(struct kunit *test)
{
	static const u8 codes[][BT_X86_MAX_LEN] = {
		{ 0x06 },			/* push %es */
		{ 0x9a },			/* direct lcall */
		{ 0xea },			/* direct ljmp */
		{ 0x0f, 0x04 },
		{ 0xc4, 0xe0, 0x78 },		/* VEX map 0 */
		{ 0x62, 0xf0, 0x7c, 0x48 },	/* EVEX map 0 */
		{ 0xd5, 0x00, 0x74 },		/* REX2 and a reserved row */
		{ 0xd5, 0x00, 0xe8 },
		{ 0xd5, 0x80, 0x84 },
		{ 0xd5, 0x00, 0x66, 0x90 },	/* REX2 and a prefix or an escape */
		{ 0xd5, 0x00, 0x0f, 0x05 },
		{ 0xd5, 0x08, 0xa1 },		/* not quite JMPABS */
		{ 0x67, 0xd5, 0x00, 0xa1 },
	};
	struct bt_insn insn;
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(codes); i++)
		KUNIT_EXPECT_EQ_MSG(test,
				    bt_x86_decode(&insn, codes[i], BT_X86_MAX_LEN, IP, BT_X86_64),
				    -EILSEQ, "code %u", i);
}

static void x86_length_limit(struct kunit *test)
{
	struct bt_insn insn;
	u8 code[32];

	memset(code, 0x2e, sizeof(code));
	KUNIT_EXPECT_EQ(test, bt_x86_decode(&insn, code, sizeof(code), IP, BT_X86_64), -EILSEQ);

	code[14] = 0xc3;
	KUNIT_ASSERT_EQ(test, bt_x86_decode(&insn, code, sizeof(code), IP, BT_X86_64), 0);
	KUNIT_EXPECT_EQ(test, insn.len, 15);

	code[14] = 0xeb;
	KUNIT_EXPECT_EQ(test, bt_x86_decode(&insn, code, sizeof(code), IP, BT_X86_64), -EILSEQ);
	KUNIT_EXPECT_EQ(test, bt_x86_decode(&insn, code, 15, IP, BT_X86_64), -EILSEQ);
}

/* Such as the trampoline that starts other CPUs, when traced with linear addresses. */
static void x86_16_bit_code_above_64k(struct kunit *test)
{
	static const u8 jump[] = { 0xeb, 0x10 };
	struct bt_insn insn;

	KUNIT_ASSERT_EQ(test, bt_x86_decode(&insn, jump, sizeof(jump), 0x9a000, BT_X86_16), 0);
	KUNIT_EXPECT_EQ(test, insn.target, 0x9a012);
}

/* Tries each opcode with and without REX.W, in both maps, under each ModRM form. */
static void x86_shortcut_agrees(struct kunit *test)
{
	static const u8 modrms[] = { 0x00, 0x04, 0x05, 0x18, 0x20, 0x44, 0x84, 0xc0, 0xe8, 0xfa };
	unsigned int nr_passed = 0;

	for (unsigned int i = 0; i < 8 * 256 * ARRAY_SIZE(modrms); i++) {
		u8 code[BT_X86_MAX_LEN] = {}, *end = code;
		struct bt_insn insn;
		u64 ends = 0;

		if (i & 1)
			*end++ = 0x48;
		if (i & 2)
			*end++ = 0x0f;
		*end++ = i / 8;
		*end++ = modrms[i / 8 / 256];
		*end++ = i & 4 ? 0x24 : 0x25;
		if (!bt_x86_skip_plain(code, 0, sizeof(code), &ends))
			continue;
		nr_passed++;
		KUNIT_ASSERT_EQ(test, bt_x86_decode(&insn, code, sizeof(code), IP, BT_X86_64), 0);
		KUNIT_ASSERT_EQ_MSG(test, ends, BIT_ULL(insn.len - 1), "case %u", i);
		KUNIT_ASSERT_FALSE_MSG(test, insn.class || insn.hint, "case %u", i);
	}
	KUNIT_EXPECT_GT(test, nr_passed, 10000);
}

static struct kunit_case x86_cases[] = {
	KUNIT_CASE(x86_operands),
	KUNIT_CASE(x86_opcode_maps),
	KUNIT_CASE(x86_near_branches),
	KUNIT_CASE(x86_far_transfers),
	KUNIT_CASE(x86_apx),
	KUNIT_CASE(x86_hints),
	KUNIT_CASE(x86_undefined),
	KUNIT_CASE(x86_length_limit),
	KUNIT_CASE(x86_shortcut_agrees),
	KUNIT_CASE(x86_16_bit_code_above_64k),
	{}
};

static struct kunit_suite x86_suite = {
	.name = "brtally_x86",
	.test_cases = x86_cases,
};

kunit_test_suite(x86_suite);
