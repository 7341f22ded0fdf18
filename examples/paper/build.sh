#!/usr/bin/env bash
# Makes the paper's table, figure and formula with chipgame, and compiles it.
#
# Usage: build.sh [FOLDER]     (the default is the current folder)
set -euo pipefail
paper=$(realpath "$(dirname "$0")/paper.tex")
cd "${1:-.}"

chipgame table -a 1 -b 2 -n 3..9 --exact --games 1e6 --seed 1 \
    --columns 'n, alice, rounds, sim_alice, bob_can_win' \
    --caption 'The game with a = 1, b = 2 and a fair coin.' --label tab:odds -o odds.tex
chipgame plot odds -a 1 -b 2 -n 5 -p 0..1:1/100 -o bias.tex
chipgame formula -a 1 -b 2 -n 4 -o formula.tex

# The second run resolves the references.
for _ in 1 2; do
    pdflatex -interaction=batchmode -halt-on-error "$paper"
done
