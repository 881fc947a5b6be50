# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Completion for bash-completion. It learns commands, options and views from --help.

# Usage: _brtally_options HELP
# Prints a line for each option: its name, and its argument if it has one.
_brtally_options() {
	awk '
		/^Example/ { exit }
		/^  -/ {
			n = split(substr($0, 3), fields, /  +/)
			for (i = 1; i <= n && fields[i] ~ /^-/; i++) {
				m = split(fields[i], words, /,? /)
				for (j = 1; j <= m && words[j] ~ /^-/; j++)
					print words[j], (words[m] ~ /^-/ ? "" : words[m])
			}
		}
		END { print "--help" }' <<<"$1"
}

# Usage: _brtally_argument OPTIONS NAME
_brtally_argument() {
	local name argument

	while read -r name argument; do
		[[ $name != "$2" || -z $argument ]] || echo "$argument"
	done <<<"$1"
}

# Usage: _brtally_terms HELP HEADING
_brtally_terms() {
	sed -n "/^$2:/,/^\$/s/^  \([a-z][a-z_]*\(, [a-z_]*\)*\).*/\1/p" <<<"$1" | tr -d ,
}

# Usage: _brtally_offer WORDS
_brtally_offer() {
	mapfile -t COMPREPLY < <(compgen -W "$1" -- "$cur" | sort -u)
}

_brtally() {
	# shellcheck disable=SC2034 # _init_completion sets them all
	local cur prev words cword split
	_init_completion -s || return

	local program=${1/#\~\//$HOME/} command='' operands=0 at help options argument
	local -i has_options=1

	help=$("$program" --help 2>/dev/null) || return
	options=$(_brtally_options "$help")
	for ((at = 1; at < cword; at++)); do
		if ((has_options)) && [[ ${words[at]} = -- ]]; then
			has_options=0
		elif ((has_options)) && [[ ${words[at]} = -* ]]; then
			[[ -z $(_brtally_argument "$options" "${words[at]}") ]] || ((at++))
		elif [[ -z $command ]]; then
			command=${words[at]}
			has_options=1
			[[ $command = help ]] || help=$("$program" "$command" --help 2>/dev/null) || return
			options=$(_brtally_options "$help")
		elif [[ $help = *'[--] COMMAND'* ]]; then
			break
		else
			((operands++))
		fi
	done

	argument=$(_brtally_argument "$options" "$prev")
	if ((has_options && at >= cword)) && [[ $argument ]]; then
		case $argument in
		FILE* | ELF) _filedir ;;
		DIR) _filedir -d ;;
		WHEN) _brtally_offer 'auto always never' ;;
		*[A-Z]*) ;;
		*) _brtally_offer "${argument//|/ }" ;;
		esac
	elif ((has_options && at >= cword)) && [[ $cur = -* ]]; then
		_brtally_offer "$(cut -d ' ' -f 1 <<<"$options")"
	elif [[ -z $command || $command = help ]]; then
		_brtally_offer "$(_brtally_terms "$help" Commands) help"
	elif [[ $help = *'[--] COMMAND'* ]]; then
		_brtally_command "$at"
	elif [[ $command = report && $operands = 1 ]]; then
		_brtally_offer "$(_brtally_terms "$help" Views)"
	elif [[ $command = decode ]]; then
		_filedir
	else
		_filedir -d
	fi
}

# Usage: _brtally_command AT
# Completes the command that starts at words[AT]. Readline also splits words at = and :.
_brtally_command() {
	local before offset=0 joined=''

	printf -v before %s "${words[@]:0:$1}"
	while ((${#joined} < ${#before} && offset < COMP_CWORD)); do
		joined+=${COMP_WORDS[offset++]}
	done
	_command_offset "$offset"
}

complete -F _brtally brtally
