#!/usr/bin/env bash
# Installs what `npm run test:real` drives. Only missing Debian packages go outside the checkout.
set -euo pipefail
cd "$(dirname "$0")/../.."

npm ci --prefix test/real
npm ci --prefix test/real/oldest

# The command that each Debian package is needed for.
declare -A packages=([tmux]=tmux [zsh]=zsh [fish]=fish [less]=less [ps]=procps [ssh-keygen]=openssh-client [script]=bsdutils [unshare]=util-linux)
missing=()
for command in "${!packages[@]}"; do
  command -v "$command" >/dev/null || missing+=("${packages[$command]}")
done
if ((${#missing[@]})); then
  as_root=()
  ((EUID == 0)) || as_root=(sudo)
  "${as_root[@]}" apt-get update -qq
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}"
fi

[ -x .scratch/tools/bin/gitea ] || micromamba create -q -y -p "$PWD/.scratch/tools" -c conda-forge gh gitea
# A git new enough for reftable, kept apart so that every other test uses the machine's own.
[ -x .scratch/tools-git/bin/git ] || micromamba create -q -y -p "$PWD/.scratch/tools-git" -c conda-forge "git>=2.45"
[ -x .scratch/tools/bin/actionlint ] || micromamba install -q -y -p "$PWD/.scratch/tools" -c conda-forge actionlint
