CFLAGS = -O2 -fPIC

static: main.o libwork.a
	$(CC) -o $@ main.o -L. -lwork

shared: main.o libshared.so
	$(CC) -o $@ $^ -Wl,-rpath,.

libwork.a: work.o
	$(AR) rc $@ $^

libshared.so: work.o
	$(CC) -shared -o $@ $^
