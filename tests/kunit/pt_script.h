/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Flow tests in a few words. Numbers are hexadecimal, and addresses count from PT_BASE.
 *
 * Code is bytes; "@10" goes on at that address, after INT3s.
 *
 * A trace is bytes and packets: "tip:A", "fup:A", "pge:A", "pgd:A", "pgd", "tnt:101",
 * "psb", "psbend", "ovf", "sync:A" for a PSB+ with a FUP, "sync" for one without, and
 * "stop:A" for a FUP and a TIP.PGD, and "tsc:N". Notes are "space:N", "context:N", "mute:N",
 * "out:N", "in:N", "marker", "text:N", "gap:N" and "pause"; "'word" is the string for the next.
 *
 * What to expect is records, such as "taken:A:B", "call+into:A:B*2", "jump+irq:A:B" and
 * "entry:A", and losses: "overflow", "no_code", "loop" and "bad_trace". All must be listed, except
 * that entries and runs are only compared if one is listed. A site that is not known is "?".
 */
#ifndef BRTALLY_TESTS_PT_SCRIPT_H
#define BRTALLY_TESTS_PT_SCRIPT_H

#include <kunit/test.h>

#include "pt_rig.h"

#define PT_BASE		0xffffffff81000000

/* A case's @test->priv. It may change @input's config before it checks anything. */
struct pt_script {
	struct pt_input input;
	struct pt_rig *rig;
	u8 code[512];
	u8 trace[1024];
};

int pt_script_init(struct kunit *test);

void pt_set_code(struct kunit *test, const char *code);
void pt_set_trace(struct kunit *test, const char *trace);

/* Compares what the rig has counted with @times what @expected says. */
void pt_expect(struct kunit *test, const char *expected, unsigned int times);

/* Decodes @trace in several manners, each with a cold and then a warm cache. */
void pt_check(struct kunit *test, const char *trace, const char *expected);

#endif
