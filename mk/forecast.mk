# tests/bench/forecast.sh runs this program.
bench: $(BUILD)/tests/programs/forecast-trials
