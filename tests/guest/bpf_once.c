// SPDX-License-Identifier: GPL-2.0
/*
 * bpf_once NAME PADDING RUNS [FILE]: loads a BPF program, runs it RUNS times, attaches
 * it to a tracepoint that never fires, and frees it. PADDING instructions come
 * before its one branch, so that programs at one address differ. With an odd
 * number it has a second function too. With FILE, it creates that and frees nothing.
 */
#include <err.h>
#include <linux/bpf.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

#define MAX_PADDING	16

static int bpf(enum bpf_cmd command, union bpf_attr *attr)
{
	int result = syscall(SYS_bpf, command, attr, sizeof(*attr));

	if (result < 0)
		err(1, "BPF command %d", command);
	return result;
}

static int load(const char *name, int padding)
{
	struct bpf_insn code[MAX_PADDING + 8], *insn = code;
	union bpf_attr attr = {};

	*insn++ = (struct bpf_insn){ BPF_JMP | BPF_CALL, .imm = BPF_FUNC_get_prandom_u32 };
	for (int i = 0; i < padding; i++)
		*insn++ = (struct bpf_insn){ BPF_ALU64 | BPF_ADD | BPF_K, .imm = 1 };
	*insn++ = (struct bpf_insn){ BPF_JMP | BPF_JSET | BPF_K, .off = 1, .imm = 1 };
	*insn++ = (struct bpf_insn){ BPF_ALU64 | BPF_MOV | BPF_K };
	if (padding % 2) {
		*insn++ = (struct bpf_insn){ BPF_JMP | BPF_CALL, 0, BPF_PSEUDO_CALL, .imm = 1 };
		*insn++ = (struct bpf_insn){ BPF_JMP | BPF_EXIT };
		*insn++ = (struct bpf_insn){ BPF_ALU64 | BPF_MOV | BPF_K };
	}
	*insn++ = (struct bpf_insn){ BPF_JMP | BPF_EXIT };

	attr.prog_type = BPF_PROG_TYPE_RAW_TRACEPOINT;
	attr.insns = (uintptr_t)code;
	attr.insn_cnt = insn - code;
	attr.license = (uintptr_t)"GPL";
	snprintf(attr.prog_name, sizeof(attr.prog_name), "%s", name);
	return bpf(BPF_PROG_LOAD, &attr);
}

int main(int argc, char **argv)
{
	static union bpf_attr run, attach;
	int runs;

	if (argc != 4 && argc != 5)
		return 2;
	run.test.prog_fd = load(argv[1], abs(atoi(argv[2])) % MAX_PADDING);
	for (runs = atoi(argv[3]); runs > 0; runs--)
		bpf(BPF_PROG_TEST_RUN, &run);

	attach.raw_tracepoint.name = (uintptr_t)"initcall_level";
	attach.raw_tracepoint.prog_fd = run.test.prog_fd;
	bpf(BPF_RAW_TRACEPOINT_OPEN, &attach);
	if (argc == 5 && fopen(argv[4], "w"))
		pause();
	return 0;
}
