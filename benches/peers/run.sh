#!/usr/bin/env bash
# Installs the peers under target/, builds chipgame, and prints the table of ratios.
# Name sections to run only those: simulation, bounds, fractions, dice, rules, loops, long, itself.
# It needs python3-venv and GNU time, and takes some minutes and 4 GB. Run it on an idle machine.
set -euo pipefail
cd "$(dirname "$0")/../.."

python3 -m venv target/peers
target/peers/bin/pip install --quiet icepool numba numpy scipy stormpy
cargo build --release --locked
target/peers/bin/python benches/peers/ratios.py target/release/chipgame "$@"
