// SPDX-License-Identifier: GPL-2.0
/* The parts of the KUnit suites that the fuzzer shares. */
#include "../kunit/history_rig.c"
#include "../kunit/pt_rig.c"
#include "../kunit/pt_sim.c"
