#!/usr/bin/env bash
# Downloads the official SQuAD 2.0 files (CC BY-SA 4.0) into a directory; by default, data/.
set -euo pipefail
directory=${1:-data}
address=${SQUAD_ADDRESS:-https://rajpurkar.github.io/SQuAD-explorer/dataset}
mkdir -p "$directory"
for name in train-v2.0.json dev-v2.0.json; do
  [[ -e $directory/$name ]] && continue
  # An interrupted download must never pass for a whole one.
  curl --fail --location --progress-bar --output "$directory/$name.partial" "$address/$name"
  mv "$directory/$name.partial" "$directory/$name"
done
echo "SQuAD 2.0 is in $directory"
