# The steps of CPython's --enable-optimizations with Clang: the flags, the names of the files, a
# final link without -fprofile-instr-use, an extension that is a shared library, and `rm -f`.
OBJECTS = main.o work.o

optimised:
	$(MAKE) -f $(SELF) app libwork.so plugged FLAGS=-fprofile-instr-generate LINK=-fprofile-instr-generate
	LLVM_PROFILE_FILE="code-%p.profclangr" ./app 600
	LLVM_PROFILE_FILE="code-%p.profclangr" ./plugged 400
	$(LLVM_PROFDATA) merge -output=code.profclangd *.profclangr
	rm -f app plugged libwork.so *.o *.profclangr
	$(MAKE) -f $(SELF) app FLAGS=-fprofile-instr-use=code.profclangd

SELF := $(lastword $(MAKEFILE_LIST))
CFLAGS = -O2 -fPIC -Werror $(LTO) $(FLAGS)

app: $(OBJECTS)
	$(CC) $(LTO) $(LINK) -Rpass=instr -o $@ $(OBJECTS)

libwork.so: work.o
	$(CC) $(LTO) $(LINK) -shared -o $@ work.o

plugged: main.o libwork.so
	$(CC) $(LTO) $(LINK) -o $@ main.o ./libwork.so
