PYTHON ?= .venv/bin/python

.PHONY: build
build:
	cmake -S . -B build/release -G Ninja -DCONVFUSE_PYTHON=ON -DPython_EXECUTABLE=$(abspath $(PYTHON))
	cmake --build build/release
