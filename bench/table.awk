# SPDX-License-Identifier: GPL-2.0
# Lines NAME<tab>SECONDS or NAME<tab><tab>WHY to the table for one trace. Ours is the first.
# Adds lines NAME<tab>RATIO<tab>TRACE to the file $RATIOS.

BEGIN {
	FS = "\t"
}

!($1 in seen) {
	seen[$1]
	names[++count] = $1
}

$2 == "" {
	failure[$1] = $3
}

$2 != "" && (!($1 in best) || $2 + 0 < best[$1]) {
	best[$1] = $2 + 0
}

END {
	branches = ENVIRON["BRANCHES"] / 1e6
	printf "\n%s: %.1f MB, %.1f M branches; counts: %s\n", ENVIRON["NAME"],
	       ENVIRON["BYTES"] / 1e6, branches, ENVIRON["VERDICT"]
	printf "  %-20s %10s %14s %15s\n", "decoder", "seconds", "M branches/s", "time / brtally"
	for (i = 1; i <= count; i++) {
		name = names[i]
		if (name in failure) {
			printf "  %-20s failed: %s\n", name, failure[name]
			continue
		}
		ratio = best[name] / best[names[1]]
		printf "  %-20s %10.4f %14.1f %15.2f\n", name, best[name], branches / best[name], ratio
		if (i > 1)
			printf "%s\t%f\t%s\n", name, ratio, ENVIRON["NAME"] >>ENVIRON["RATIOS"]
	}
}
