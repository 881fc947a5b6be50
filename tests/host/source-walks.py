#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0
"""Usage: source-walks.py SEED

Makes up functions whose lines are scattered and copied, and walks through them. Writes
walks.s, walks.script for order-capture, and walks.bounds: LINE LEAST MOST. MOST is how many
passes met the line. LEAST is the same if no pass can meet it twice, and else the count of
its busiest block.
"""
import collections
import random
import sys

TAKEN, NOT_TAKEN, RETURN, RUN = 0, 1, 4, 11
TEXT, BLOCK = 4096, 7  # a NOP and a long JZ, or a NOP, a RET and padding

random.seed(int(sys.argv[1]))
records = collections.Counter()
code, bounds = ['.file 1 "walks.c"'], []
base = TEXT


def walk(targets, stops, lines, counts, passes):
    """A jump backward goes to the loop's head, block 1, and begins another pass."""
    block, met = 0, set()
    while True:
        at = base + block * BLOCK
        counts[block] += 1
        met.add(lines[block])
        if block == len(targets):
            records[RUN, at, 0b11] += 1
            records[RETURN, at + 1, 0] += 1
            break
        taken = stops[block] or random.random() < 0.4
        after = targets[block] if taken else block + 1
        records[RUN, at, 0b1000001] += 1
        records[TAKEN if taken else NOT_TAKEN, at + 1, base + after * BLOCK] += 1
        if after <= block:
            passes.update(met)
            met = set()
        block = after
    passes.update(met)


for number in range(300):
    size = random.randint(2, 12)
    targets = [1] + [1 if random.random() < 0.1 else random.randint(block + 1, size)
                     for block in range(1, size)]
    # These branches are always taken, which puts some blocks out of reach of others.
    stops = [random.random() < 0.4 and target > block for block, target in enumerate(targets)]
    lines = [100 * number + random.randint(1, 5) for _ in range(size + 1)]
    counts, passes = collections.Counter(), collections.Counter()
    for _ in range(50):
        walk(targets, stops, lines, counts, passes)

    reach = [set() for _ in lines]
    for block in reversed(range(size)):
        for after in {targets[block]} | (set() if stops[block] else {block + 1}):
            if after > block:
                reach[block] |= {after} | reach[after]
    for line in set(lines):
        blocks = {block for block in range(size + 1) if lines[block] == line}
        twice = any(reach[block] & blocks for block in blocks)
        least = max(counts[block] for block in blocks) if twice else passes[line]
        bounds.append(f"{line} {least} {passes[line]}")

    code.append(f".type f{number}, @function\nf{number}:")
    for block, line in enumerate(lines):
        end = f"{{disp32}} jz .L{number}_{targets[block]}" if block < size else "ret; .skip 5"
        code.append(f".L{number}_{block}:\n.loc 1 {line}\nnop; {end}")
    code.append(f".size f{number}, . - f{number}")
    base += (size + 1) * BLOCK

script = [f"record {kind} {at} {to} {count}" for (kind, at, to), count in records.items()]
for suffix, rows in ("s", code), ("script", script), ("bounds", bounds):
    with open(f"walks.{suffix}", "w", encoding="ascii") as file:
        print(*rows, sep="\n", file=file)
