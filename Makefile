# make, make demo, make test, make install, make deb, make bench, make lint, make fuzz, make clean.
# Meson does the building.
#
# On Debian and Ubuntu each target first installs the packages that it lacks. APT=no turns that off.
# CUDA kernels are built if nvcc is on the PATH. OPTIONS goes to Meson when it sets up $(BUILD).

BUILD ?= build
PREFIX ?= /usr/local
APT ?= yes
# The system's Python is the one that sees the packages below.
PYTHON ?= /usr/bin/python3
JOBS ?= $(shell nproc)
FUZZ_SECONDS ?= 1200
FEATURES = ffmpeg vips libraw calibrate viewer

PACKAGES_build = gcc g++ libc6-dev meson ninja-build pkg-config python3 \
	libavcodec-dev libavdevice-dev libavformat-dev libavutil-dev libswresample-dev libswscale-dev \
	libffmpeg-nvenc-dev libvips-dev libtiff-dev libraw-dev libvlfeat-dev libcminpack-dev \
	libsdl2-dev libgl-dev
PACKAGES_deb = $(PACKAGES_build) dpkg-dev
PACKAGES_demo = $(PACKAGES_build) ffmpeg python3-numpy python3-opencv
PACKAGES_test = $(PACKAGES_demo) libcmocka-dev python3-pytest python3-pytest-xdist \
	pocl-opencl-icd ocl-icd-opencl-dev opencl-c-headers hugin-tools enblend imagemagick \
	libimage-exiftool-perl libraw-bin libvips-tools locales parallel xvfb xauth xdotool libgl1-mesa-dri
PACKAGES_bench = $(PACKAGES_test) libyuv-dev time
PACKAGES_lint = $(PACKAGES_bench) git clang-format clang-tidy flake8 mypy
PACKAGES_fuzz = $(PACKAGES_build) clang libclang-rt-dev
PACKAGES_ci = $(PACKAGES_lint) \
	$(if $(filter x86_64,$(shell uname -m)),qemu-user gcc-aarch64-linux-gnu libc6-dev-arm64-cross)

export WEFT_BUILD = $(abspath $(BUILD))
SETUP = meson setup $(BUILD) $(FEATURES:%=-D%=enabled) $(OPTIONS)
C_FILES = $(shell git ls-files '*.c' '*.h' '*.gpu' '*.cu')

.PHONY: all demo install deb test bench lint lint-format lint-tidy lint-python lint-types fuzz clean
.NOTPARALLEL:

all: packages-build
	@test -f $(BUILD)/build.ninja || $(SETUP)
	ninja -C $(BUILD) -j$(JOBS)

DEMO = $(BUILD)/demo
demo: packages-demo all
	@mkdir -p $(DEMO)
	$(PYTHON) bench/landscape.py $(DEMO)/landscape.png
	$(PYTHON) bench/rigsim.py make $(DEMO)/landscape.png $(DEMO) --frames 60 --balls 6 --distance 8 \
		--exposure 0.4 --noise 1
	$(BUILD)/weft stitch --rig $(DEMO)/rig.pto $(DEMO)/cam?.mp4 -o $(DEMO)/panorama.mp4
	@echo "Six cameras are now one video. Look round in it: $(BUILD)/weft view $(DEMO)/panorama.mp4"

install: all
	meson configure $(BUILD) --prefix="$(if $(filter /%,$(firstword $(PREFIX))),,$(CURDIR)/)$(PREFIX)" --libdir=lib
	meson install -C $(BUILD) --quiet
	@[ -n "$(DESTDIR)" ] || [ "$$(id -u)" != 0 ] || ldconfig

deb: packages-deb all
	meson configure $(BUILD) --prefix=/usr --libdir=lib
	packaging/deb.sh $(BUILD)

test: packages-test all
	@status=0; \
	meson test -C $(BUILD) --no-rebuild --print-errorlogs || status=1; \
	$(PYTHON) -m pytest -q -n $(JOBS) --junitxml=$(BUILD)/pytest.xml || status=1; \
	exit $$status

bench: packages-bench all
	$(PYTHON) bench/run.py $(ONLY)

lint: lint-format lint-tidy lint-python lint-types
lint-format: packages-lint
	@clang-format --dry-run -Werror $(C_FILES)
lint-tidy: packages-lint all
	@printf '%s\n' $(filter-out examples/cuda_memory.c,$(filter %.c,$(C_FILES))) | xargs -P$(JOBS) -n8 clang-tidy --quiet -p $(BUILD)
lint-python: packages-lint
	$(PYTHON) -m flake8
lint-types: packages-lint
	$(PYTHON) -m mypy

fuzz: packages-fuzz
	tools/fuzz.sh $(BUILD)-fuzz $(FUZZ_SECONDS) $(ONLY)

clean:
	rm -rf $(BUILD)

# Meson remembers which optional libraries it did not find, so new packages mean a new setup.
packages-%:
	@if [ "$(APT)" = yes ] && command -v apt-get >/dev/null && \
	    dpkg-query -W -f '$${db:Status-Status}\n' $(PACKAGES_$*) 2>&1 | grep -qvx installed; then \
		sudo=$$([ "$$(id -u)" = 0 ] || echo sudo); \
		$$sudo apt-get update && $$sudo env DEBIAN_FRONTEND=noninteractive \
			apt-get install -y --no-install-recommends $(PACKAGES_$*) && \
		{ test ! -f $(BUILD)/build.ninja || $(SETUP) --reconfigure; }; \
	fi
