# tests/bench/pairing.sh and race.sh run these programs.
bench: $(BUILD)/tests/programs/replay $(BUILD)/tests/programs/spin
