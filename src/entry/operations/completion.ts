import { GuardError } from '../../lib/errors.js';
import { oneLine } from '../../lib/text.js';
import { command } from '../define.js';
import { argument, text } from '../fields.js';

// Each script only hands the words to `session-guard __complete`, so none goes stale on an upgrade.
// Candidates are folder and file names: they are quoted, and never pass through `compgen -W` or `eval`.

const BASH = `_session_guard() {
  local word line found words=()
  case \${1##*/} in session-start) words=(start) ;; session-closeout) words=(closeout) ;; esac
  for word in "\${COMP_WORDS[@]:1:COMP_CWORD}"; do
    word=\${word#[\\"\\']}
    word=\${word%[\\"\\']}
    words+=("\${word//\\\\/}")
  done
  COMPREPLY=()
  if ! found=$(session-guard __complete "\${words[@]}" 2>/dev/null); then
    compopt -o default 2>/dev/null
    return 0
  fi
  while IFS= read -r line; do
    [[ -n $line ]] && printf -v word %q "\${line%%$'\\t'*}" && COMPREPLY+=("$word")
  done <<<"$found"
  return 0
}
complete -F _session_guard session-guard session-start session-closeout
`;

const ZSH = `#compdef session-guard session-start session-closeout
_session-guard() {
  local line found
  local -a given described
  [[ $service == session-guard ]] || given=(\${service#session-})
  given+=("\${(@Q)words[2,CURRENT]}")
  found=$(session-guard __complete "\${given[@]}" 2>/dev/null) || { _files; return }
  for line in \${(f)found}; do
    described+=("\${\${\${line%%$'\\t'*}//\\\\/\\\\\\\\}//:/\\\\:}\${\${line#*$'\\t'}:+:\${line#*$'\\t'}}")
  done
  _describe session-guard described -U
}
if [[ $funcstack[1] == _session-guard ]]; then
  _session-guard "$@"
else
  (( $+functions[compdef] )) || { autoload -Uz compinit && compinit }
  compdef _session-guard session-guard session-start session-closeout
fi
`;

const FISH = `function __session_guard
    set -l words (commandline -opc)
    set -l typed (commandline -ct)
    set -l unquoted (string unescape -- "$typed")
    session-guard __complete $argv $words[2..-1] "$unquoted" 2>/dev/null
    or __fish_complete_path "$typed"
end
complete -c session-guard -f -a '(__session_guard)'
complete -c session-start -f -a '(__session_guard start)'
complete -c session-closeout -f -a '(__session_guard closeout)'
`;

const SCRIPTS = new Map(Object.entries({ bash: BASH, zsh: ZSH, fish: FISH }));

command({
  name: 'completion',
  summary: 'Print a script that completes commands, options and session ids',
  examples: [
    'eval "$(session-guard completion bash)"   # in ~/.bashrc',
    'eval "$(session-guard completion zsh)"    # in ~/.zshrc',
    'session-guard completion fish | source    # in ~/.config/fish/config.fish',
  ],
  fields: { name: argument('<shell>', text, { choices: [...SCRIPTS.keys()] }) },
  config: 'unchecked',
  run({ input: { name } }) {
    const shell = name.toLowerCase().replace(/^.*\//, '');
    const script = SCRIPTS.get(shell);
    if (script) return { json: { shell, script }, text: script };
    const known = [...SCRIPTS.keys()].join(', ');
    throw new GuardError('usage', `There is no completion for "${oneLine(name)}". Choose one of: ${known}.`);
  },
});
