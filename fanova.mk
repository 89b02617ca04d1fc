# The optional engine `fanova`. Its licence allows non-commercial use only, so it is not in the lock file.
# pyrfr, its forest, is built from source: that needs a C++ compiler, and crashes if SWIG is newer than 4.1.

.PHONY: install-fanova

install-fanova: install
	$(UV) pip install --python $(BIN)/python swig==4.1.1.post1
	PATH="$(abspath $(BIN)):$$PATH" $(UV) pip install --python $(BIN)/python --no-cache pyrfr==0.9.0
	$(UV) pip install --python $(BIN)/python ConfigSpace==1.2.2 fanova==2.0.19
