# Every target sets up what it needs in .venv. With PYTHON=/path/to/python it uses that environment as it is, builds
# inside the checkout and installs nothing.
ifeq ($(MAKECMDGOALS)$(wildcard .venv),gpu-check)
  # A GPU machine is often offline, so its own Python is taken if that has what the check needs.
  probe := import importlib.util as u; all(map(u.find_spec, "torch nanobind pytest rich yaml".split())) and print("python3")
  PYTHON ?= $(shell python3 -c '$(probe)')
endif
ifneq ($(PYTHON),)
  python := $(abspath $(shell command -v $(PYTHON)))
  ifeq ($(python),)
    $(error PYTHON is "$(PYTHON)", which is not a program)
  endif
  needs =
else
  python := $(CURDIR)/.venv/bin/python
  needs = .venv/.has-$(1)
endif
export PATH := $(dir $(python)):$(PATH)
export PYTHONPATH := $(CURDIR)/python:$(CURDIR)/tests$(if $(PYTHONPATH),:$(PYTHONPATH))
ifneq ($(shell command -v ccache),)
  export CMAKE_CXX_COMPILER_LAUNCHER ?= ccache
  export CCACHE_BASEDIR ?= $(CURDIR)
endif

CLANG ?= $(firstword $(shell command -v clang++-19) clang++)
ARCH ?= sm_80
RESULTS ?= results/gpu-check
# Further arguments for the command behind `bench`, `sim`, `gpu-check` or `test-python`.
ARGS ?=

started := $(shell date +%s)
configure = cmake -S . -G Ninja --log-level=WARNING -B build/$(1)
release = $(call configure,release) -DCONVFUSE_PYTHON=ON -DPython_EXECUTABLE=$(python)
quick = $(call configure,$(1)) -DCONVFUSE_TESTS=ON -DCONVFUSE_QUICK=ON
ctest = cmake --build build/$(1) && ctest --test-dir build/$(1) --output-on-failure --no-tests=error -j 2
sources = $(wildcard $(shell git ls-files --cached --others --exclude-standard $(1)))
has_gtest = $(shell echo '\#include <gtest/gtest.h>' | $(CXX) -E -x c++ - >/dev/null 2>&1 && echo yes)
has_xdist = $(shell $(python) -c 'import xdist' 2>/dev/null && echo yes)
has_clang = $(shell echo '\#include <omp.h>' | $(CLANG) -fopenmp -E -x c++ - >/dev/null 2>&1 && echo yes)
has_neon = $(and $(shell command -v aarch64-linux-gnu-g++),$(shell command -v qemu-aarch64),$(wildcard /usr/src/googletest))

.NOTPARALLEL:
.PHONY: setup build simulator bench sim gpu-check test test-python test-cpp test-sanitizers test-neon test-clang \
  lint tidy format clean

build: $(call needs,build)
	$(release)
	cmake --build build/release --target _native

simulator: $(call needs,build)
	$(release) -DCONVFUSE_GPUSIM=ON
	cmake --build build/release

bench: build
	$(python) -m convfuse bench $(ARGS)

sim: simulator
	$(python) -m gpusim.run --arch $(ARCH) $(ARGS) $(CASES)

# Only one step needs the simulator, so the others go on if that does not build.
gpu-check: $(call needs,test)
	$(release) -DCONVFUSE_GPUSIM=ON
	cmake --build build/release || cmake --build build/release --target _native
	exec $(python) -m gpu_check --results "$(RESULTS)" --started $(started) $(ARGS)

test: test-cpp test-python test-sanitizers test-neon

# A worker for each core. Their idle threads must sleep, or each would spin on the core that another needs.
test-python: $(call needs,test) simulator
	OMP_WAIT_POLICY=passive $(python) -m pytest $(if $(has_xdist),--numprocesses auto --maxprocesses 8 --dist loadfile) $(ARGS)

test-cpp: $(call needs,build)
	$(if $(has_gtest),$(release) -DCONVFUSE_TESTS=ON && $(call ctest,release),\
	  @echo "SKIPPED: the C++ tests need GoogleTest (libgtest-dev, libgmock-dev)")

test-sanitizers: $(call needs,build)
	$(if $(has_gtest),$(call quick,sanitize) -DCONVFUSE_SANITIZE=ON && $(call ctest,sanitize),\
	  @echo "SKIPPED: the sanitizer tests need GoogleTest (libgtest-dev, libgmock-dev)")

test-neon: $(call needs,build)
	$(if $(has_neon),$(call quick,neon) --toolchain cmake/aarch64.cmake && $(call ctest,neon),\
	  @echo "SKIPPED: the NEON tests need g++-aarch64-linux-gnu, qemu-user and googletest")

test-clang: $(call needs,build)
	$(if $(and $(has_gtest),$(has_clang)),\
	  $(call quick,clang) -DCMAKE_CXX_COMPILER=$(CLANG) && $(call ctest,clang),\
	  @echo "SKIPPED: the Clang tests need Clang 19 with OpenMP, and GoogleTest; CLANG names the compiler")

lint: $(call needs,lint) tidy
	@clang-format --dry-run --Werror $(call sources,'*.h' '*.cpp' '*.cuh' '*.cu')
	ruff check .
	ruff format --check .
	mypy

# FILES picks sources by regular expression. This configures a build for its compile commands, and compiles nothing.
tidy: $(call needs,lint)
	$(call configure,lint) -DCONVFUSE_PYTHON=ON -DPython_EXECUTABLE=$(python) -DCONVFUSE_TESTS=ON -DCONVFUSE_GPUSIM=ON
	$(python) .ci/tidy_commands.py build/lint
	run-clang-tidy.py -quiet -p build/lint/tidy '^$(CURDIR)/(?!build/|\.venv/).*$(FILES)'

format: $(call needs,lint)
	@clang-format -i $(call sources,'*.h' '*.cpp' '*.cuh' '*.cu')
	ruff check --fix-only .
	ruff format .

setup: $(call needs,test) $(call needs,lint) $(call needs,models)

clean:
	rm -rf build python/convfuse/*.so

# The package is installed as a link to python/, where `make build` puts the extension, so nothing compiles twice.
.venv/.has-build: pyproject.toml
	test -x $(python) || python3 -m venv .venv
	$(python) -m pip install --quiet 'pip>=25.1'
	$(python) -m pip install --quiet --group build
	$(python) -m pip install --no-compile --no-build-isolation -C wheel.cmake=false -C editable.mode=inplace -e .
	touch $@

# The simulator's tests read CuTe's headers from nvidia-cutlass, and need none of what that package depends on.
# The oldest NVRTC that we accept must stay apart from PyTorch's own. It has no wheel for Arm, where setup goes on.
oldest_nvrtc = nvidia-cuda-nvrtc-cu12==12.1.105
.venv/.has-%: .venv/.has-build
	$(python) -m pip install --quiet --no-compile --group $*
	$(if $(filter test,$*),$(python) -m pip install --quiet --no-compile --no-deps nvidia-cutlass)
	-$(if $(filter test,$*),$(python) -m pip install --quiet --no-deps --upgrade --target .venv/oldest-nvrtc $(oldest_nvrtc))
	touch $@
