# Completes cltare and cltare-gui, with bash-completion. The flags come from --help.

# Sets `words_for_value` for a flag that takes one of some words. Fails for any other.
_cltare_choices() {
  case $1 in
    --device) words_for_value='gpu cpu host' ;;
    --split) words_for_value='auto' ;;
    --workload) words_for_value='gemm norm vector-add' ;;
    --precision) words_for_value='f32 f64' ;;
    --kernel) words_for_value='naive tiled tuned' ;;
    --transfer) words_for_value='pageable pinned mapped pipelined resident' ;;
    --format) words_for_value='csv perfetto folded' ;;
    --sort) words_for_value='name device count total first median p99 failures waiting' ;;
    --cores) words_for_value='all' ;;
    --size | --batch | --local | --repeat | --timeout | --seconds | --after | --for | --launch | --fail-above | --separator | --png-width) ;;
    *) return 1 ;;
  esac
}

_cltare_offer() {
  mapfile -t -O "${#COMPREPLY[@]}" COMPREPLY < <(compgen -W "$1" -- "$cur")
}

# Prints where the traced program's own words begin, if they have.
_cltare_program_offset() {
  local index
  for ((index = 2; index <= COMP_CWORD; index++)); do
    case ${COMP_WORDS[index]} in
      --) ((index < COMP_CWORD)) && echo $((index + 1)) && return ;;
      -o | --output | --loader | --sort | --after | --for | --repeat | --kernel | --launch) if [[ ${COMP_WORDS[index + 1]-} == = ]]; then ((index += 2)); else ((index++)); fi ;;
      -*) ;;
      *) echo "$index" && return ;;
    esac
  done
}

_cltare() {
  local cur prev words cword split offset words_for_value='' command=()
  local studies='calls transfer size split cores devices'
  _init_completion -s || return
  [[ ${words[0]} == *-gui ]] || ((cword == 1)) || command=("${words[1]}")

  if [[ ${command[0]-} =~ ^(trace|capture)$ ]] && offset=$(_cltare_program_offset) && [[ $offset ]]; then
    _command_offset "$offset"
  elif [[ $prev == --kernel && ${command[0]-} =~ ^(capture|inspect)$ ]]; then
    [[ ${command[0]} == capture ]] || _filedir cl
  elif [[ $prev == --capture ]]; then
    _filedir cltare
  elif _cltare_choices "$prev"; then
    [[ $prev != --kernel ]] || _filedir cl
    _cltare_offer "$words_for_value"
  elif [[ $prev == --export-png ]]; then
    _filedir -d
  elif [[ $split == true || $prev == -o || $prev == --output || $prev == --loader ]]; then
    _filedir
  elif [[ ${words[0]} != *-gui && $cword == 1 && $cur != -* ]]; then
    _cltare_offer 'devices run trace capture inspect study tune report compare export'
  elif [[ ${command[0]-} == study && $cur != -* && ! "${words[*]:2:cword-2} " =~ (^| )(${studies// /|})\  ]]; then
    _cltare_offer "$studies"
  elif [[ $cur == -* || ${command[0]-} =~ ^(devices|run|study|tune)$ ]]; then
    _cltare_offer "$("${words[0]/#\~/$HOME}" "${command[@]}" --help 2>/dev/null | sed -nE 's/^ +(-., *)?(--[a-z-]+).*/\2/p')"
  else
    _filedir cltare
  fi
}

complete -F _cltare cltare cltare-gui
