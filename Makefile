# Shortcuts that get what is missing and then drive CMake. See docs/building.md.

KOKKOS ?= auto
BUILD ?= build/$(KOKKOS)
JOBS ?= $(shell getconf _NPROCESSORS_ONLN)
CXXFLAGS ?= -march=native
SUITES ?= sort fft spectral particles spmv solver gemv
SETTINGS ?= emmer.json
MACHINE ?= this machine
PAGE ?= $(BUILD)/report/report.md
PYTHON ?= python3

toolchain := .deps/$(KOKKOS)/toolchain.cmake
bound_threads := OMP_PROC_BIND=$${OMP_PROC_BIND:-spread} OMP_PLACES=$${OMP_PLACES:-threads}
matrix_argument := $(if $(MATRIX),"$$MATRIX")

configure = cmake -S . -B "$(BUILD)" --log-level=$(or $(2),WARNING) --toolchain "$(CURDIR)/$(toolchain)" \
  -DCMAKE_BUILD_TYPE=Release -DCMAKE_CXX_FLAGS="$(CXXFLAGS)" $(1) $(CMAKE_ARGS)
build = cmake --build "$(BUILD)" --parallel $(JOBS) $(1)

MAKEFLAGS += --no-print-directory
.PHONY: run test bench report tune clean
.NOTPARALLEL:

run: $(toolchain)
ifdef RANKS
	@scripts/setup-mpi.sh
	@$(call configure,-DEMMER_BUILD_EXAMPLES=ON)
	@$(call build,--target example_mpi_taylor_green)
	@scripts/on-ranks.sh "$(RANKS)" "$(BUILD)/examples/example_mpi_taylor_green"
else
	@$(call configure,-DEMMER_BUILD_EXAMPLES=ON)
	@$(call build,--target example_tour)
	@$(bound_threads) "$(BUILD)/examples/example_tour" $(matrix_argument)
endif

test: $(toolchain)
	@$(call configure,-DEMMER_BUILD_TESTS=ON -DEMMER_BUILD_EXAMPLES=ON -DEMMER_BUILD_BENCHMARKS=OFF,STATUS)
	@$(call build)
	@OMP_PROC_BIND=false ctest --test-dir "$(BUILD)" --output-on-failure --no-tests=error $(CTEST_ARGS)

bench: $(toolchain)
	@$(call configure,-DEMMER_BUILD_BENCHMARKS=ON,STATUS)
	@$(call build,--target $(addprefix bench_,$(SUITES)))
	@for suite in $(SUITES); do \
	  $(bound_threads) "$(BUILD)/benchmarks/bench_$$suite" $(if $(MATRIX),--matrix=$(matrix_argument)) $(ARGS) || exit; \
	done

report: $(toolchain)
	@$(call configure,-DEMMER_BUILD_BENCHMARKS=ON,STATUS)
	@$(call build,--target bench_sort bench_fft bench_spectral bench_particles bench_spmv bench_solver bench_gemv)
	@$(bound_threads) $(PYTHON) -B benchmarks/report.py --programs "$(BUILD)/benchmarks" --json "$(BUILD)/report" \
	  --page "$(PAGE)" --machine "$(MACHINE)" $(ARGS)

tune: $(toolchain)
	@$(call configure,-DEMMER_BUILD_TUNER=ON)
	@$(call build,--target emmer-tune)
	@$(bound_threads) "$(BUILD)/tools/emmer-tune" $(ARGS) "$(SETTINGS)"

clean:
	rm -rf build

$(toolchain):
	@scripts/setup.sh $(KOKKOS)
